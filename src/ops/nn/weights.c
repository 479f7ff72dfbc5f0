#include "src/ops/nn/weights.h"

#include "src/base/sizes.h"

struct quern_weights quern_plan_weights(const struct quern_matmul_config* config, size_t groups,
                                        size_t channels, size_t depth, size_t taps) {
  const size_t panel = quern_even_panel(config, channels);
  struct quern_weights weights = {config, groups, taps, channels, depth, panel, 0, 0, 0, NULL, 0};
  weights.panel_size = size_mul(taps, config->packed_size(panel, depth));
  weights.group_size = size_add(size_mul(channels / panel, weights.panel_size),
                                size_mul(taps, config->packed_size(channels % panel, depth)));
  weights.size = size_mul(groups, weights.group_size);
  return weights;
}

// Packs `source`, or else unpacks into `destination`.
static void convert(const struct quern_weights* weights, const char* source, char* destination,
                    const struct quern_requantization* requantization) {
  const struct quern_matmul_config* config = weights->config;
  const size_t depth_step = weights->taps * config->weight_size;
  struct quern_plain_weights shape = quern_plain_matrix(
      0, weights->depth, weights->depth / config->block_depth * depth_step, depth_step);
  shape.taps = size_max(weights->gathered_taps, 1);
  shape.requantization = requantization;
  char* packed = weights->packed;
  for (size_t group = 0; group < weights->groups; group++) {
    for (size_t first = 0; first < weights->channels; first += weights->panel_channels) {
      shape.channels = size_min(weights->channels - first, weights->panel_channels);
      shape.channel = group * weights->channels + first;
      for (size_t tap = 0; tap < weights->taps; tap++) {
        const size_t at = shape.channel * shape.channel_step + tap * config->weight_size;
        if (source != NULL) {
          config->pack(&shape, source + at, packed);
        } else {
          config->unpack(&shape, packed, destination + at);
        }
        packed += config->packed_size(shape.channels, shape.depth);
      }
    }
  }
}

void quern_pack_weights(const struct quern_weights* weights, const void* plain,
                        const struct quern_requantization* requantization) {
  convert(weights, plain, NULL, requantization);
}

void quern_unpack_weights(const struct quern_weights* weights, void* plain) {
  convert(weights, NULL, plain, NULL);
}
