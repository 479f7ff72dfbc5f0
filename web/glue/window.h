// The fields that convolutions and poolings share, in f32 and in int8.
#ifndef QUERN_WEB_WINDOW_H
#define QUERN_WEB_WINDOW_H

#define WINDOW                                                                                \
  FIELD(kernel_height), FIELD(kernel_width), FIELD(stride_height), FIELD(stride_width),       \
      FIELD(dilation_height), FIELD(dilation_width), FIELD(padding_top), FIELD(padding_left), \
      FIELD(padding_bottom), FIELD(padding_right)

#define EXPECTED_SHAPE FIELD(expected_batch), FIELD(expected_height), FIELD(expected_width)

#endif
