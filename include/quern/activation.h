/* What an f32 convolution or fully connected layer does to each sum as it stores it:
 *
 *   output = clamp(activation(sum + bias + residual), output_min, output_max)
 *
 * or, with the option `residual_last`:
 *
 *   output = clamp(activation(sum + bias), output_min, output_max) + residual
 *
 * ReLU is a clamp from 0 to INFINITY, and ReLU6 one from 0 to 6. NaN stays NaN.
 *
 * Some activations have parameters. The options point to them with `activation_parameters`, and
 * count them in `activation_parameter_count`. Create copies them, and those that the count leaves
 * out keep their defaults. One that is not finite, or a count that the activation does not take,
 * gives quern_status_invalid_parameter. */
#ifndef QUERN_ACTIVATION_H
#define QUERN_ACTIVATION_H

/* Each adds its own error to the layer's. Later releases may add values. */
enum quern_activation {
  quern_activation_none = 0,
  /* These five are as in quern/unary.h. */
  quern_activation_sigmoid = 1,
  quern_activation_tanh = 2,
  quern_activation_gelu = 3,
  quern_activation_gelu_tanh = 4,
  quern_activation_silu = 5,
  /* x·clamp(x/6 + 1/2, 0, 1), within 4 ULP. */
  quern_activation_hardswish = 6,
  /* clamp(slope·x + offset, 0, 1). The parameters are the slope and the offset: by default 1/6 and
   * 1/2, as in PyTorch. */
  quern_activation_hardsigmoid = 7,
  /* x, or slope·x where x is negative. The parameter is the slope: by default 0.01. */
  quern_activation_leaky_relu = 8,
  /* The same, given a slope for each output channel, or one for all. It has no default. */
  quern_activation_prelu = 9
};

/* X(name) for each that is a function of x alone, and for each of all but the first. */
#define QUERN_FOR_EACH_PLAIN_ACTIVATION(X) \
  X(sigmoid) X(tanh) X(gelu) X(gelu_tanh) X(silu) X(hardswish)
#define QUERN_FOR_EACH_ACTIVATION(X) \
  QUERN_FOR_EACH_PLAIN_ACTIVATION(X) X(hardsigmoid) X(leaky_relu) X(prelu)

#endif
