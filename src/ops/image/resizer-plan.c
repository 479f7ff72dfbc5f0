#include <math.h>

#include "src/ops/common/arguments.h"
#include "src/ops/image/resizer.h"

static enum quern_status check_size(size_t height, size_t width) {
  if (height == 0 || width == 0) {
    return quern_status_invalid_shape;
  }
  return size_max(height, width) <= QUERN_MAX_IMAGE_SIDE ? quern_status_success
                                                         : quern_status_size_overflow;
}

// In the arithmetic of torchvision and timm.
static double fitted_side(const struct quern_resizer* resizer, double height, double width,
                          double side) {
  const double by_height = height / (double)resizer->box_height;
  const double by_width = width / (double)resizer->box_width;
  if (resizer->fit == quern_fit_letterbox) {
    return fmax(nearbyint(side / fmax(by_height, by_width)), 1);
  }
  return resizer->box_height == resizer->box_width
             ? floor((double)resizer->box_height * side / fmin(height, width))
             : nearbyint(side / fmin(by_height, by_width));
}

enum quern_status quern_plan_resize(const struct quern_resizer* resizer, size_t height,
                                    size_t width, struct quern_resize_plan* plan) {
  QUERN_RETURN_IF_ERROR(check_size(height, width));
  const size_t rows = resizer->storage.transposed ? width : height;
  const size_t columns = resizer->storage.transposed ? height : width;
  if (rows == resizer->expected.rows.input_size &&
      columns == resizer->expected.columns.input_size) {
    *plan = resizer->expected;
    return quern_status_success;
  }
  const struct quern_resize_options* o = &resizer->options;
  const double h = (double)rows;
  const double w = (double)columns;
  const bool stretch = resizer->fit == quern_fit_stretch;
  const double new_h = stretch ? (double)resizer->box_height : fitted_side(resizer, h, w, h);
  const double new_w = stretch ? (double)resizer->box_width : fitted_side(resizer, h, w, w);
  if (fmax(new_h, new_w) > INT32_MAX || !size_fits(size_mul(height, width), o->channels)) {
    return quern_status_size_overflow;
  }
  *plan = (struct quern_resize_plan){
      .rows =
          quern_measure_resize_axis(o->interpolation, false, rows, (size_t)new_h, o->output_height),
      .columns = quern_measure_resize_axis(o->interpolation, true, columns, (size_t)new_w,
                                           o->output_width),
      .vertical_first = o->pass_order == quern_pass_order_auto
                            ? h > new_h && h - new_h > 2 * (w - new_w)
                            : o->pass_order == quern_pass_order_vertical_first,
      .is_sampled = quern_is_opencv_interpolation(o->interpolation) && (h != new_h || w != new_w),
  };
  return quern_status_success;
}

size_t quern_weigh_resize(const struct quern_resizer* resizer, struct quern_resize_plan* plan,
                          void* memory) {
  struct quern_scratch tables = {memory, 0};
  quern_weigh_resize_axis(resizer->kernels, &plan->rows, &tables);
  quern_weigh_resize_axis(resizer->kernels, &plan->columns, &tables);
  if (plan->is_sampled) {
    quern_make_sample_tables(&plan->columns, resizer->options.channels, &tables, &plan->samples);
  }
  plan->is_weighed = memory != NULL;
  return tables.size;
}

enum quern_status quern_init_resizer(struct quern_resizer* resizer) {
  const struct quern_resize_options* o = &resizer->options;
  const size_t most_channels =
      quern_is_opencv_interpolation(o->interpolation) ? QUERN_MAX_RESIZE_CHANNELS : 4;
  if (o->channels == 0 || o->channels > most_channels) {
    return quern_status_invalid_channels;
  }
  if ((unsigned)o->interpolation > quern_interpolation_opencv_nearest ||
      (unsigned)o->pass_order > quern_pass_order_vertical_first ||
      (unsigned)resizer->fit > quern_fit_stretch) {
    return quern_status_invalid_enum;
  }
  QUERN_RETURN_IF_ERROR(check_size(o->output_height, o->output_width));
  QUERN_RETURN_IF_ERROR(check_size(resizer->box_height, resizer->box_width));
  if (!size_fits(size_mul(o->output_height, o->output_width), o->channels)) {
    return quern_status_size_overflow;
  }
  resizer->kernels = quern_get_u8_resize_config();
  resizer->expected = (struct quern_resize_plan){0};
  resizer->expected_tables = NULL;
  if (o->expected_height == 0 || o->expected_width == 0) {
    return quern_status_success;
  }

  struct quern_resize_plan plan;
  QUERN_RETURN_IF_ERROR(quern_plan_resize(resizer, o->expected_height, o->expected_width, &plan));
  resizer->expected_tables =
      quern_allocate(size_max(quern_weigh_resize(resizer, &plan, NULL), 1), 1);
  if (resizer->expected_tables == NULL) {
    return quern_status_out_of_memory;
  }
  quern_weigh_resize(resizer, &plan, resizer->expected_tables);
  resizer->expected = plan;
  return quern_status_success;
}

void quern_release_resizer(struct quern_resizer* resizer) { quern_free(resizer->expected_tables); }
