// A bank of filters, each over a run of bins. Blocks, rows and slots are those of f32_rfft, so
// `filter_lanes` needs a variant of it with the same lanes.
#ifndef QUERN_UKERNELS_F32_MEL_MEL_H
#define QUERN_UKERNELS_F32_MEL_MEL_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_filter {
  uint32_t first_bin;
  uint32_t bin_count;
  // Padded with zeros to a multiple of `lanes`.
  const float* weights;
};

// A filter's energy is max(Σ weight · bin + offset, floor). NaN stays NaN.
struct quern_filter_bank {
  size_t count;
  const struct quern_filter* filters;
  float offset;
  float floor;
};

struct quern_f32_mel_config {
  const char* name;
  size_t lanes;
  // From the first row of each slot, to a row for each filter.
  void (*filter_lanes)(const struct quern_filter_bank* bank, const float* block, float* energies);
  // `lanes` finite values follow the spectrum.
  void (*filter_one)(const struct quern_filter_bank* bank, const float* spectrum, float* energies);
  // output[r·stride + f] = rows[r·lanes + f] · scale, for 1 to `lanes` frames.
  void (*store_rows)(size_t frame_count, size_t row_count, const float* rows, float scale,
                     float* output, size_t stride);
};
const struct quern_f32_mel_config* quern_get_f32_mel_config(void);
const struct quern_f32_mel_config* quern_list_f32_mel_config(size_t index);

QUERN_END_DECLARATIONS

#endif
