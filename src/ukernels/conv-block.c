#include "src/ukernels/conv-block.h"

struct quern_conv_box quern_make_conv_box(const struct quern_conv_block* block,
                                          size_t input_row_stride, size_t input_pixel_stride,
                                          float* output, size_t output_stride,
                                          const struct quern_f32_gemm_epilogue* epilogue) {
  const size_t width = block->output_width, first = block->first_row * width + block->first_column;
  const size_t output_step = output_stride * sizeof(float);
  const size_t addend_step = epilogue != NULL ? epilogue->addend_stride * sizeof(float) : 0;
  struct quern_conv_box box = {
      .y = {block->rows, block->first_row * block->stride_height - block->padding_top,
            block->input_height, block->kernel_height, block->stride_height, block->dilation_height,
            input_row_stride * sizeof(float), width * output_step, width * addend_step},
      .x = {block->columns, block->first_column * block->stride_width - block->padding_left,
            block->input_width, block->kernel_width, block->stride_width, block->dilation_width,
            input_pixel_stride * sizeof(float), output_step, addend_step},
      .output = output + first * output_stride,
      .epilogue = quern_no_epilogue(),
  };
  if (epilogue != NULL) {
    box.epilogue.bias = epilogue->bias;
    box.epilogue.addend = epilogue->addend;
    box.epilogue.min = epilogue->min;
    box.epilogue.max = epilogue->max;
    quern_advance_epilogue(&box.epilogue, 0, first * addend_step);
  }
  return box;
}

struct quern_inside quern_find_inside(size_t start, size_t step, size_t count, size_t size) {
  const bool starts_before = start > SIZE_MAX / 2;
  const size_t first = starts_before ? size_divide_up(0 - start, step) : 0;
  const size_t room = starts_before ? size - start : size_sub(size, start);
  const size_t end = size_min(size_divide_up(room, step), count);
  return first < end ? (struct quern_inside){first, end} : (struct quern_inside){0, 0};
}
