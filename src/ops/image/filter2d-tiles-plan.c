// Decides whether a mask goes through the FFT, in tiles of what size, and transforms it.
#include <math.h>

#include "src/ops/common/scratch.h"
#include "src/ops/image/filter2d.h"

enum {
  max_tile_side = 1024,
  max_tile_area = 1 << 18,
  // A larger pair of tiles and its spectra outgrow the L2 cache.
  cached_tile_area = 1 << 14,
  // Tiles are sized for an image of about this many rows and columns.
  usual_height = 1024,
  usual_width = 2048,
};

// An f32 tile may need a second FFT and then direct sums, so it has to promise more.
static double required_gain(enum quern_type type) { return type == quern_type_f32 ? 3 : 1.2; }

// For each output of the usual image, of which the last tiles are half wasted.
static double cost_of(const struct quern_filter_tiles* tiles) {
  const double rows = (double)usual_height / (double)tiles->height + 0.5;
  const double pairs = (double)usual_width / 2 / (double)tiles->width + 0.5;
  return rows * pairs * tiles->cost / usual_height / usual_width;
}

// Leaves the height 0 if direct sums are better.
static struct quern_filter_tiles choose_tiles(const struct quern_filter2d* op) {
  const struct quern_filter2d_options* o = &op->options;
  const struct quern_f32_fft_filter_config* kernels = quern_get_f32_fft_filter_config();
  // Interleaved channels are one, with gaps in the mask.
  const size_t reach = (o->mask_width - 1) * o->channels;
  struct quern_filter_tiles best = {0};
  double least = (double)(o->mask_height * o->mask_width) / required_gain(o->type);
  for (size_t height = QUERN_FFT_FILTER_MIN_SIDE; height <= max_tile_side; height *= 2) {
    for (size_t width = QUERN_FFT_FILTER_MIN_SIDE;
         width <= max_tile_side && height * width <= max_tile_area; width *= 2) {
      const size_t area = height * width;
      const double passes = __builtin_ctz((unsigned)area);
      const struct quern_filter_tiles tiles = {
          .kernels = kernels,
          .fft = {.height = height, .width = width, .root_count = size_max(height, width)},
          .height = size_sub(height + 1, o->mask_height),
          .width = size_sub(width, reach) / kernels->lanes * kernels->lanes,
          .cost = (double)area * (60 + 7 * passes) * (area > cached_tile_area ? 1.25 : 1),
      };
      if (tiles.height != 0 && 2 * tiles.width >= op->kernels->tile && cost_of(&tiles) < least) {
        least = cost_of(&tiles);
        best = tiles;
      }
    }
  }
  return best;
}

static double error_of(const float* mask, size_t count, double magnitude) {
  double squares = 0;
  for (size_t i = 0; i < count; i++) {
    squares += (double)mask[i] * mask[i];
  }
  return QUERN_FFT_FILTER_ERROR * (magnitude + sqrt(squares));
}

static double largest_pixel(enum quern_type type) {
  return type == quern_type_u8 ? UINT8_MAX : UINT16_MAX;
}

static bool is_precise(enum quern_type type, double magnitude, double error) {
  const double limit = type == quern_type_u8 ? QUERN_FILTER_U8_ERROR : QUERN_FILTER_INTEGER_ERROR;
  // Far from 1, the FFT could overflow or underflow. An f32 image is checked as it goes.
  return type != quern_type_u32 && magnitude >= 0x1p-30 && magnitude <= 0x1p30 &&
         (type == quern_type_f32 || error * largest_pixel(type) <= limit);
}

// If the weights are multiples of a power of two that is over twice the error, so are the sums.
// Rounding to it then makes them exact, and their ties go the right way.
static float rounder_of(const float* mask, size_t count, double error) {
  const double step = exp2(logb(error) + 2);
  for (size_t i = 0; i < count; i++) {
    if (mask[i] / step != rint(mask[i] / step)) {
      return 0;
    }
  }
  return (float)(0x1.8p23 * step);
}

static void fill_roots(size_t count, float* roots) {
  const size_t quarter = count / 4;
  for (size_t k = 0; k < quarter; k++) {
    const double angle = -2 * 3.14159265358979323846 * (double)k / (double)count;
    roots[2 * k] = (float)cos(angle);
    roots[2 * k + 1] = (float)sin(angle);
  }
  for (size_t k = quarter; k < count; k++) {
    roots[2 * k] = roots[2 * (k - quarter) + 1];
    roots[2 * k + 1] = -roots[2 * (k - quarter)];
  }
}

// `pair` has room for two tiles side by side.
static void lay_out_mask(const struct quern_filter2d_options* o, const struct quern_tile_fft* fft,
                         const float* mask, float* pair) {
  const size_t area = fft->height * fft->width;
  memset(pair, 0, 2 * area * sizeof(float));
  for (size_t b = 0; b < o->mask_height; b++) {
    for (size_t a = 0; a < o->mask_width; a++) {
      pair[b * 2 * fft->width + a * o->channels] = mask[b * o->mask_width + a] / (float)area;
    }
  }
}

enum quern_status quern_plan_filter_tiles(const float* mask, double magnitude,
                                          struct quern_filter2d* op) {
  const struct quern_filter2d_options* o = &op->options;
  const size_t terms = o->mask_height * o->mask_width;
  const double error = error_of(mask, terms, magnitude);
  // No tile costs less than this for each output, so small masks are spared the search.
  if (terms < 64 || !is_precise(o->type, magnitude, error)) {
    return quern_status_success;
  }
  struct quern_filter_tiles tiles = choose_tiles(op);
  if (tiles.height == 0) {
    return quern_status_success;
  }
  const bool is_f32 = o->type == quern_type_f32;
  struct quern_tile_fft* fft = &tiles.fft;
  const size_t count = quern_tile_spectrum_count(fft);
  const size_t pair_count = 2 * fft->height * fft->width;
  float* spectra = quern_allocate((is_f32 ? 2 : 1) * count + 2 * fft->root_count, sizeof(float));
  float* pair =
      quern_allocate(pair_count + quern_tile_column_count(tiles.kernels, fft), sizeof(float));
  if (spectra == NULL || pair == NULL) {
    quern_free(spectra);
    quern_free(pair);
    return quern_status_out_of_memory;
  }

  float* roots = spectra + (is_f32 ? 2 : 1) * count;
  fill_roots(fft->root_count, roots);
  fft->roots = roots;
  lay_out_mask(o, fft, mask, pair);
  for (size_t i = 0; i < (is_f32 ? 2 : 1); i++) {
    const struct quern_tile_pair laid_out = {pair, 2 * fft->width, fft->width, i == 1};
    tiles.kernels->transform_mask(fft, &laid_out, spectra + i * count, pair + pair_count);
  }
  quern_free(pair);
  tiles.spectrum = tiles.memory = spectra;
  tiles.magnitude_spectrum = is_f32 ? spectra + count : NULL;
  tiles.error = error;
  tiles.rounder = is_f32 ? 0 : rounder_of(mask, terms, error * largest_pixel(o->type));
  op->tiles = tiles;
  return quern_status_success;
}
