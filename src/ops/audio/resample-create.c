#include <math.h>

#include "src/base/memory.h"
#include "src/ops/audio/resample.h"
#include "src/ops/common/arguments.h"

static size_t greatest_common_divisor(size_t a, size_t b) {
  while (b != 0) {
    const size_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static enum quern_status read_ratio(const struct quern_resample_options* options,
                                    struct quern_resample* op) {
  if (options->input_rate == 0 || options->output_rate == 0) {
    return quern_status_invalid_sample_rate;
  }
  const size_t divisor = greatest_common_divisor(options->input_rate, options->output_rate);
  const size_t up = options->output_rate / divisor;
  const size_t down = options->input_rate / divisor;
  if (size_max(up, down) > QUERN_MAX_RESAMPLE_TERM ||
      size_max(up, down) > size_min(up, down) * QUERN_MAX_RESAMPLE_RATIO) {
    return quern_status_invalid_sample_rate;
  }
  op->up = up;
  op->down = down;
  return quern_status_success;
}

static enum quern_status check_filter(const struct quern_resample_options* options) {
  const struct quern_resample_options defaults = quern_default_resample_options();
  bool valid = false;
  if (options->quality == quern_resample_quality_default) {
    valid = options->zero_crossings >= 1 && options->zero_crossings <= 64 &&
            options->kaiser_beta >= 0 && options->kaiser_beta <= 50;
  } else if (options->quality == quern_resample_quality_high) {
    valid = options->zero_crossings == defaults.zero_crossings &&
            options->kaiser_beta == defaults.kaiser_beta;
  } else {
    return quern_status_invalid_enum;
  }
  return valid ? quern_status_success : quern_status_invalid_parameter;
}

static enum quern_status read_format(const struct quern_resample_options* options,
                                     struct quern_resample* op) {
  const bool is_i16 = options->sample_type == quern_type_i16;
  if (!is_i16 && options->sample_type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  if (!isfinite(options->i16_scale)) {
    return quern_status_invalid_scale;
  }
  if (options->channels < 1 || options->channels > QUERN_MAX_RESAMPLE_CHANNELS) {
    return quern_status_invalid_channels;
  }
  op->sample_type = options->sample_type;
  op->channels = options->channels;
  op->output_channels = options->mix_down ? 1 : options->channels;
  op->frame_size = options->channels * size_of_type(options->sample_type);
  op->scale = (is_i16 ? options->i16_scale : 1) / (options->mix_down ? (float)op->channels : 1);
  op->mixer = quern_get_f32_mix_config();
  return quern_status_success;
}

enum quern_status quern_create_resample(const struct quern_resample_options* options,
                                        struct quern_resample** op) {
  struct quern_resample_options settings = quern_default_resample_options();
  QUERN_RETURN_IF_ERROR(
      quern_read_options(options, QUERN_SIZE_THROUGH(struct quern_resample_options, kaiser_beta),
                         &settings, sizeof settings));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_resample checked = {0};
  QUERN_RETURN_IF_ERROR(read_ratio(&settings, &checked));
  QUERN_RETURN_IF_ERROR(check_filter(&settings));
  QUERN_RETURN_IF_ERROR(read_format(&settings, &checked));

  struct quern_resample* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = checked;
  const enum quern_status status = quern_design_resample_filter(created, &settings);
  if (status != quern_status_success) {
    quern_delete_resample(created);
    return status;
  }
  *op = created;
  return quern_status_success;
}

void quern_delete_resample(struct quern_resample* op) {
  if (op != NULL) {
    quern_release_resample_filter(op);
    quern_free(op);
  }
}

enum quern_status quern_get_resample_delay(const struct quern_resample* op, size_t* delay) {
  if (op == NULL || delay == NULL) {
    return quern_status_null_pointer;
  }
  *delay = (size_t)((op->reach + op->down - 1) / op->down);
  return quern_status_success;
}
