#include "src/ops/image/resize-samples.h"

// Adds parts to a gather. With no arrays, it only counts them.
struct gather_writer {
  size_t* from;
  size_t* to;
  uint8_t* picks;
  size_t count;
  // The highest byte of a row at which a part can be read.
  size_t last_from;
  // The newest part.
  size_t newest_from;
  size_t newest_to;
};

// Sends `size` bytes, at most a part, from `from` to `to`, which follows the bytes sent before.
static void add_bytes(struct gather_writer* writer, size_t from, size_t to, size_t size) {
  if (writer->count == 0 || from < writer->newest_from ||
      size_max(from - writer->newest_from, to - writer->newest_to) + size > QUERN_GATHER_PART) {
    writer->newest_from = size_min(from, writer->last_from);
    writer->newest_to = to;
    if (writer->picks != NULL) {
      writer->from[writer->count] = writer->newest_from;
      writer->to[writer->count] = to;
    }
    writer->count++;
  }
  for (size_t i = 0; writer->picks != NULL && i < size; i++) {
    writer->picks[(writer->count - 1) * QUERN_GATHER_PART + to - writer->newest_to + i] =
        (uint8_t)(from - writer->newest_from + i);
  }
}

static struct quern_resize_sample kept_sample(const struct quern_resize_axis* axis, size_t i) {
  struct quern_resize_sample sample = quern_sample_resize_axis(axis, axis->first_kept + i);
  sample.index -= axis->first_input;
  return sample;
}

static void add_side(struct gather_writer* writer, const struct quern_resize_axis* columns,
                     size_t channels, size_t side) {
  const struct quern_resize_windows* windows = &columns->windows;
  writer->count = 0;
  writer->last_from = size_sub(windows->input_count * channels, QUERN_GATHER_PART);
  for (size_t x = 0; x < windows->output_count; x++) {
    const size_t pixel = size_min(kept_sample(columns, x).index + side, windows->input_count - 1);
    for (size_t c = 0; c < channels; c += QUERN_GATHER_PART) {
      add_bytes(writer, pixel * channels + c, x * channels + c,
                size_min(channels - c, QUERN_GATHER_PART));
    }
  }
}

static struct quern_gather make_side(const struct quern_resize_axis* columns, size_t channels,
                                     size_t side, struct quern_scratch* memory) {
  struct gather_writer writer = {0};
  add_side(&writer, columns, channels, side);
  const size_t count = size_round_up(writer.count, QUERN_GATHER_GROUP);
  writer.from = quern_carve(memory, count, sizeof(size_t));
  writer.to = quern_carve(memory, count, sizeof(size_t));
  writer.picks = quern_carve(memory, count, QUERN_GATHER_PART);
  if (writer.from != NULL && writer.to != NULL && writer.picks != NULL) {
    memset(writer.picks, 0, count * QUERN_GATHER_PART);
    add_side(&writer, columns, channels, side);
    // Parts that only fill the last group go after the row's end.
    for (size_t i = writer.count; i < count; i++) {
      writer.from[i] = 0;
      writer.to[i] = columns->windows.output_count * channels;
    }
  }
  return (struct quern_gather){count, writer.from, writer.to, writer.picks};
}

void quern_make_sample_tables(const struct quern_resize_axis* columns, size_t channels,
                              struct quern_scratch* memory, struct quern_sample_tables* tables) {
  *tables = (struct quern_sample_tables){.sides = {make_side(columns, channels, 0, memory)}};
  if (columns->interpolation == quern_interpolation_opencv_nearest) {
    return;
  }
  uint8_t* weights = quern_carve(memory, columns->windows.output_count, channels);
  bool blends = false;
  for (size_t x = 0; x < columns->windows.output_count; x++) {
    const uint8_t weight = kept_sample(columns, x).next_weight;
    blends |= weight != 0;
    for (size_t c = 0; weights != NULL && c < channels; c++) {
      weights[x * channels + c] = weight;
    }
  }
  tables->right_weights = weights;
  if (blends) {
    tables->sides[1] = make_side(columns, channels, 1, memory);
  }
}

void quern_start_sampler(struct quern_sampler* sampler, struct quern_scratch* scratch) {
  const size_t size = quern_spread_stride(sampler->output_size + QUERN_GATHER_PART);
  for (size_t slot = 0; slot < 2; slot++) {
    uint8_t** sides = sampler->sides[slot];
    sampler->held[slot] = SIZE_MAX;
    sides[0] = quern_carve(scratch, 1, size);
    sides[1] = sampler->tables->sides[1].part_count != 0 ? quern_carve(scratch, 1, size) : sides[0];
  }
}

static uint8_t* const* gather_row(struct quern_sampler* sampler, struct quern_image_reader* reader,
                                  size_t y) {
  uint8_t* const* sides = sampler->sides[y % 2];
  if (sampler->held[y % 2] != y) {
    sampler->held[y % 2] = y;
    const uint8_t* row = quern_read_image_row(reader, y);
    uint8_t short_row[QUERN_GATHER_PART] = {0};
    if (sampler->input_size < sizeof short_row) {
      row = memcpy(short_row, row, sampler->input_size);
    }
    for (size_t side = 0; side < 2; side++) {
      sampler->kernels->gather(&sampler->tables->sides[side], row, sides[side]);
    }
  }
  return sides;
}

const uint8_t* quern_sample_row(struct quern_sampler* sampler, struct quern_image_reader* reader,
                                size_t y, uint8_t* output) {
  const struct quern_resize_sample sample = kept_sample(sampler->rows, y);
  uint8_t* const* top = gather_row(sampler, reader, sample.index);
  if (sample.next_weight == 0 && top[0] == top[1]) {
    return top[0];
  }
  uint8_t* const* bottom = gather_row(sampler, reader, sample.index + (sample.next_weight != 0));
  const struct quern_corners corners = {top[0], top[1], bottom[0], bottom[1]};
  sampler->kernels->blend(sampler->output_size, &corners, sampler->tables->right_weights,
                          sample.next_weight, output);
  return output;
}
