#include "src/base/sizes.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"

bool quern_i8_dwconv_shrinks(const struct quern_requantization* requantization, size_t channels) {
  for (size_t channel = 0; channel < channels; channel++) {
    const struct quern_channel_scaling scaling = quern_scale_channel(requantization, channel);
    // A multiplier that rounds to 0 has no right shift, but gives 0 under any.
    const bool shrinks = requantization->rounding == quern_int8_rounding_float
                             ? quern_float_multiplier(requantization, channel) < 1
                             : (scaling.shifts & 31) != 0 || scaling.multiplier == 0;
    if (!shrinks) {
      return false;
    }
  }
  return true;
}

size_t quern_i8_dwconv_headers_size(const struct quern_i8_dwconv_config* config, size_t channels) {
  return size_mul(size_round_up(channels, config->panel_channels),
                  quern_i8_dwconv_header_words * sizeof(uint32_t));
}

void quern_pack_i8_dwconv_headers(const struct quern_i8_dwconv_config* config,
                                  const struct quern_i8_dwconv_filters* filters,
                                  const struct quern_requantization* requantization,
                                  uint32_t* headers) {
  const size_t width = config->panel_channels, taps = filters->height * filters->width;
  for (size_t lane = 0; lane < size_round_up(filters->channels, width); lane++) {
    // The lanes beyond the last channel repeat it.
    const size_t channel = size_min(lane, filters->channels - 1);
    int32_t total = 0;
    for (size_t tap = 0; tap < taps; tap++) {
      total += filters->weights[channel * taps + tap];
    }
    const struct quern_channel_scaling scaling = quern_scale_channel(requantization, channel);
    uint32_t* words = headers + lane / width * width * quern_i8_dwconv_header_words +
                      config->lane_of[lane % width];
    words[0] = quern_start_channel(requantization, channel, total, config->input_offset);
    words[width] = scaling.multiplier;
    words[2 * width] = scaling.shifts;
  }
}

// Row i of the cell holds taps[i] of the panel's channels, or zeros if there is no such tap.
static void pack_cell(const struct quern_i8_dwconv_config* config,
                      const struct quern_i8_dwconv_filters* filters, size_t first_channel,
                      const size_t taps[quern_i8_dwconv_max_unit], char* cell) {
  const size_t count = size_min(config->panel_channels, filters->channels - first_channel);
  const size_t size = filters->height * filters->width;
  int8_t rows[quern_i8_dwconv_max_unit][quern_i8_dwconv_max_panel];
  for (size_t i = 0; i < config->unit; i++) {
    for (size_t c = 0; c < count; c++) {
      const int weight =
          taps[i] < size ? filters->weights[(first_channel + c) * size + taps[i]] : 0;
      // Interleaving adds the offset back, modulo 256.
      rows[i][c] = (int8_t)(weight - config->input_offset);
    }
  }
  const struct quern_i8_dwconv_unit unit = {{rows[0], rows[1], rows[2], rows[3]}, {0}};
  config->interleave(&unit, 1, count, cell, 0);
}

void quern_pack_i8_dwconv_weights(const struct quern_i8_dwconv_config* config,
                                  const struct quern_i8_dwconv_filters* filters, size_t phase,
                                  char* cells) {
  for (size_t first = 0; first < filters->channels; first += config->panel_channels) {
    for (size_t top = 0; top < phase + filters->height; top += config->unit) {
      for (size_t x = 0; x < filters->width; x++, cells += config->cell_size) {
        size_t taps[quern_i8_dwconv_max_unit];
        for (size_t i = 0; i < quern_i8_dwconv_max_unit; i++) {
          taps[i] = top + i >= phase ? (top + i - phase) * filters->width + x : SIZE_MAX;
        }
        pack_cell(config, filters, first, taps, cells);
      }
    }
  }
}

void quern_pack_i8_dwconv_slide(const struct quern_i8_dwconv_config* config,
                                const struct quern_i8_dwconv_filters* filters, char* cells) {
  // Each column, as far down as a cell reaches. Cells of two rows leave the last row for two more.
  static const size_t taps[][quern_i8_dwconv_max_unit] = {
      {0, 3, 6, SIZE_MAX}, {1, 4, 7, SIZE_MAX}, {2, 5, 8, SIZE_MAX}, {SIZE_MAX, 6}, {7, 8}};
  for (size_t first = 0; first < filters->channels; first += config->panel_channels) {
    for (size_t i = 0; i < quern_count_i8_dwconv_slide_cells(config); i++) {
      pack_cell(config, filters, first, taps[i], cells);
      cells += config->cell_size;
    }
  }
}
