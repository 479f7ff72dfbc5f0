#include "src/ops/image/pixel-block.h"

#include <string.h>

static inline void copy_strided(size_t count, size_t size, const char* from, ptrdiff_t from_stride,
                                char* to, ptrdiff_t to_stride) {
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
    memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

// With the longer axis innermost.
static void copy_elements(size_t first, size_t last, size_t channels, const struct block* from,
                          const struct block* to) {
  const bool by_plane = last - first >= channels;
  const size_t count = by_plane ? last - first : channels;
  const ptrdiff_t from_stride = by_plane ? from->column_stride : from->channel_stride;
  const ptrdiff_t to_stride = by_plane ? to->column_stride : to->channel_stride;
  for (size_t line = 0; line < (by_plane ? channels : last - first); line++) {
    const ptrdiff_t x = (ptrdiff_t)(by_plane ? first : first + line);
    const ptrdiff_t c = (ptrdiff_t)(by_plane ? line : 0);
    const char* source = from->data + x * from->column_stride + c * from->channel_stride;
    char* destination = to->data + x * to->column_stride + c * to->channel_stride;
    if (from->element_size == 1) {
      copy_strided(count, 1, source, from_stride, destination, to_stride);
    } else if (from->element_size == 2) {
      copy_strided(count, 2, source, from_stride, destination, to_stride);
    } else {
      copy_strided(count, 4, source, from_stride, destination, to_stride);
    }
  }
}

static bool are_words_interleaved_and_planar(const struct block* pixels,
                                             const struct block* planes) {
  return pixels->element_size == 4 && pixels->channel_stride == 4 && pixels->column_stride > 0 &&
         planes->column_stride == 4 && planes->channel_stride > 0;
}

void quern_copy_block(const struct quern_f32_transpose_config* transpose, size_t first, size_t last,
                      size_t channels, const struct block* from, const struct block* to) {
  if (first == 0 && are_words_interleaved_and_planar(from, to)) {
    transpose->ukernel(last, channels, (const float*)from->data, (size_t)from->column_stride / 4,
                       to->data, (size_t)to->channel_stride / 4, false);
  } else if (first == 0 && are_words_interleaved_and_planar(to, from)) {
    transpose->ukernel(channels, last, (const float*)from->data, (size_t)from->channel_stride / 4,
                       to->data, (size_t)to->column_stride / 4, false);
  } else {
    copy_elements(first, last, channels, from, to);
  }
}
