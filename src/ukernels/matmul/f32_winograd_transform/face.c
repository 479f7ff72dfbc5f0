// Point (i, j) is number i·(m + 2) + j. A tile that the block cuts short uses only its first points
// along that axis.
#include "src/ukernels/matmul/f32_winograd_transform/face.h"

#include "src/ukernels/conv-block.h"

_Static_assert(QUERN_MAX_WINOGRAD_TILE <= QUERN_WINOGRAD_MAX_SIZE, "The kernels have every size");

// A pixel of padding. Deeper inputs take several calls of the kernel.
enum { most_channels = 128 };
static const float zeros[most_channels] = {0};

void quern_transform_winograd_weights(size_t m, size_t n, size_t k, const float* weights,
                                      size_t n_stride, size_t k_stride, size_t tap_stride,
                                      float* points) {
  const size_t side = m + 2;
  for (size_t c = 0; c < k; c++) {
    for (size_t o = 0; o < n; o++) {
      const float* g = weights + o * n_stride + c * k_stride;
      for (size_t i = 0; i < side; i++) {
        double row[3];
        for (size_t j = 0; j < 3; j++) {
          row[j] = quern_winograd_weight(g[j * tap_stride], g[(3 + j) * tap_stride],
                                         g[(6 + j) * tap_stride], i);
        }
        for (size_t j = 0; j < side; j++) {
          points[((i * side + j) * k + c) * n + o] =
              (float)quern_winograd_weight(row[0], row[1], row[2], j);
        }
      }
    }
  }
}

// The caller's product reads them all, and what they held might be slow subnormals.
static void clear_unused_points(size_t m, size_t height, size_t width, size_t k, float* points,
                                size_t point_stride) {
  for (size_t i = 0; i < m + 2; i++) {
    for (size_t j = i < height + 2 ? width + 2 : 0; j < m + 2; j++) {
      memset(points + (i * (m + 2) + j) * point_stride, 0, k * sizeof(float));
    }
  }
}

void quern_transform_winograd_input(const struct quern_conv_block* block, size_t m, size_t k,
                                    const float* input, size_t input_row_stride,
                                    size_t input_pixel_stride, float* points, size_t point_stride,
                                    size_t tile_stride,
                                    const struct quern_f32_winograd_config* kernels) {
  struct quern_winograd_input tile;
  tile.pixel_step = input_pixel_stride;
  tile.layout =
      (struct quern_winograd_layout){(m + 2) * point_stride, point_stride, kernels->lanes};
  for (size_t y = 0; y < block->rows && k != 0; y += m) {
    for (size_t x = 0; x < block->columns; x += m, points += tile_stride) {
      const size_t top = block->first_row + y - block->padding_top;
      const size_t left = block->first_column + x - block->padding_left;
      tile.height = size_min(m, block->rows - y);
      tile.width = size_min(m, block->columns - x);
      const struct quern_inside inside =
          quern_find_inside(left, 1, tile.width + 2, block->input_width);
      tile.first_column = inside.first;
      tile.end_column = inside.end;
      for (size_t c = 0; c < k; c += most_channels) {
        for (size_t i = 0; i < tile.height + 2; i++) {
          const bool is_inside = top + i < block->input_height && inside.end != 0;
          tile.rows[i] = is_inside ? input + (top + i) * input_row_stride +
                                         (left + inside.first) * input_pixel_stride + c
                                   : zeros;
          tile.steps[i] = is_inside ? input_pixel_stride : 0;
        }
        tile.channels = size_min(k - c, most_channels);
        tile.points = points + c;
        kernels->transform_input(&tile);
      }
      clear_unused_points(m, tile.height, tile.width, k, points, point_stride);
    }
  }
}

void quern_transform_winograd_output(const struct quern_conv_block* block, size_t m, size_t n,
                                     const float* points, size_t point_stride, size_t tile_stride,
                                     float* output, size_t output_stride,
                                     const struct quern_f32_gemm_epilogue* epilogue,
                                     const struct quern_f32_winograd_config* kernels) {
  if (block->rows == 0 || block->columns == 0 || n == 0) {
    return;
  }
  const struct quern_conv_box box =
      quern_make_conv_box(block, 0, 0, output, output_stride, epilogue);
  struct quern_winograd_output tile = {
      .channels = n,
      .points = points,
      .layout = {(m + 2) * point_stride, point_stride, kernels->lanes},
      .image_width = block->output_width,
      .pixel_step = output_stride,
      .addend_step = box.x.addend_step / sizeof(float),
  };
  for (size_t y = 0; y < block->rows; y += m) {
    for (size_t x = 0; x < block->columns; x += m, tile.points += tile_stride) {
      const size_t pixel = y * block->output_width + x;
      tile.height = size_min(m, block->rows - y);
      tile.width = size_min(m, block->columns - x);
      tile.output = box.output + pixel * output_stride;
      tile.epilogue = box.epilogue;
      quern_advance_epilogue(&tile.epilogue, 0, pixel * box.x.addend_step);
      kernels->transform_output(&tile);
    }
  }
}
