#include "quern/base.h"
#include "src/init/select.h"

static const char* const messages[] = {
    [quern_status_success] = "success",
    [quern_status_null_pointer] = "a required pointer is NULL",
    [quern_status_out_of_memory] = "out of memory",
    [quern_status_size_overflow] = "a size is beyond the stated limit",
    [quern_status_workspace_too_small] = "the workspace is too small",
    [quern_status_output_too_small] = "the output has too little room",
    [quern_status_input_too_small] = "the input is too small to give one output",
    [quern_status_buffers_overlap] = "an output overlaps another buffer",
    [quern_status_invalid_max_isa] = "QUERN_MAX_ISA names no instruction set of this architecture",
    [quern_status_invalid_struct_size] = "struct_size is wrong: start from the default options",
    [quern_status_invalid_threads] = "the thread count is out of range, or parallel_for is NULL",
    [quern_status_invalid_type] = "the operator does not take this element type",
    [quern_status_invalid_enum] = "a mode is not one of its enum's values",
    [quern_status_invalid_shape] = "a dimension is zero or out of range",
    [quern_status_invalid_channels] = "the channel count is zero or out of range",
    [quern_status_invalid_groups] = "the group count does not divide the channel counts",
    [quern_status_invalid_kernel_size] = "the kernel or mask size is zero or out of range",
    [quern_status_invalid_stride] = "a stride is zero or too small",
    [quern_status_invalid_dilation] = "a dilation is zero",
    [quern_status_invalid_clamp] = "the clamp's minimum is above its maximum, or NaN",
    [quern_status_invalid_scale] = "a scale, deviation or zero point is out of range",
    [quern_status_invalid_parameter] = "a numeric option is outside its stated range",
    [quern_status_invalid_window] = "the window is empty, too long or cannot be inverted",
    [quern_status_invalid_hop] = "the hop is zero or out of range",
    [quern_status_invalid_sample_rate] = "a sample rate is zero or out of range",
    [quern_status_invalid_frequency_range] = "the band edges must rise between 0 and Nyquist",
    [quern_status_unsupported_fft_size] = "the FFT size must be at least 1",
    [quern_status_unsupported_algorithm] = "the forced algorithm cannot compute this shape",
    [quern_status_stream_ended] = "the stream was flushed: reset it first",
    [quern_status_invalid_extension] =
        ("QUERN_DISABLE_EXTENSIONS names an unknown extension. It takes: " QUERN_EXTENSION_NAMES),
    [quern_status_partial_block] = "a row of weights is not whole blocks of its format",
};

const char* quern_status_string(enum quern_status status) {
  const size_t index = (size_t)status;
  return index < sizeof messages / sizeof messages[0] ? messages[index] : "unknown status";
}
