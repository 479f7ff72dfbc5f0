#include "examples/support/spectrogram.h"

#include <math.h>
#include <stb/stb_easy_font.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/image.h"
#include "examples/support/support.h"

// In pixels. The font is drawn at twice its size.
enum { left_margin = 64, right_margin = 150, top_margin = 64, bottom_margin = 60 };
enum { font_zoom = 2, text_height = 7 * font_zoom, tick_length = 5, bar_gap = 24, bar_width = 16 };
enum { decibel_range = 80, longest_text = 128 };

// A rectangle of the picture.
struct box {
  size_t x;
  size_t y;
  size_t width;
  size_t height;
};

static void fill(struct image image, struct box box, const uint8_t colour[3]) {
  for (size_t y = box.y; y < box.y + box.height && y < image.height; y++) {
    for (size_t x = box.x; x < box.x + box.width && x < image.width; x++) {
      memcpy(&image.pixels[(y * image.width + x) * 3], colour, 3);
    }
  }
}

static void ink(struct image image, struct box box) { fill(image, box, (uint8_t[3]){0, 0, 0}); }

// `level` runs from 0 to 1, and NaN is black.
static void paint(struct image image, struct box box, float level) {
  enum { steps = 4 };
  static const float colours[steps + 1][3] = {
      {0, 0, 0}, {70, 20, 120}, {190, 50, 100}, {250, 150, 50}, {255, 255, 200}};
  const float position = fminf(fmaxf(level, 0), 1) * steps;
  const int step = position < steps ? (int)position : steps - 1;
  uint8_t colour[3];
  for (int i = 0; i < 3; i++) {
    const float rise = colours[step + 1][i] - colours[step][i];
    colour[i] = (uint8_t)(colours[step][i] + rise * (position - (float)step) + 0.5f);
  }
  fill(image, box, colour);
}

static size_t width_of(char* text) { return font_zoom * (size_t)stb_easy_font_width(text); }

enum alignment { starts_at_x, centred_on_x, ends_at_x };

// The text must be printable ASCII.
static void print(struct image image, size_t x, size_t y, enum alignment alignment, char* text) {
  static struct {
    float x, y, z;
    uint8_t colour[4];
  } corners[16 * longest_text][4];
  const size_t start = x - width_of(text) * alignment / 2;
  const int count = stb_easy_font_print(0, 0, text, NULL, corners, sizeof corners);
  for (int i = 0; i < count; i++) {
    ink(image, (struct box){start + font_zoom * (size_t)corners[i][0].x,
                            y + font_zoom * (size_t)corners[i][0].y,
                            font_zoom * (size_t)(corners[i][2].x - corners[i][0].x),
                            font_zoom * (size_t)(corners[i][2].y - corners[i][0].y)});
  }
}

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
static double round_step(double least) {
  const double power = pow(10, floor(log10(least)));
  const double digit = least / power;
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void draw_axes(struct image image, struct box plot, const struct spectrogram* spectrogram) {
  const double zoom = (double)spectrogram->zoom;
  const size_t bottom = plot.y + plot.height;
  char label[32];

  const double seconds_per_pixel = spectrogram->seconds_per_frame / zoom;
  const double time_step = round_step(70 * seconds_per_pixel);
  for (size_t i = 0, x = 0; x < plot.width;
       x = lround((double)++i * time_step / seconds_per_pixel)) {
    snprintf(label, sizeof label, "%g", (double)i * time_step);
    ink(image, (struct box){plot.x + x, bottom, 1, tick_length});
    print(image, plot.x + x, bottom + 2 * tick_length, centred_on_x, label);
  }
  print(image, plot.x + plot.width / 2, bottom + 36, centred_on_x, "Time (s)");

  const bool is_mel = spectrogram->hertz_per_bin == 0;
  const double units_per_pixel = (is_mel ? 1 : spectrogram->hertz_per_bin / 1000) / zoom;
  const double step = round_step(30 * units_per_pixel);
  for (size_t i = 0, y = 0; y < plot.height; y = lround((double)++i * step / units_per_pixel)) {
    snprintf(label, sizeof label, "%g", (double)i * step);
    ink(image, (struct box){plot.x - tick_length, bottom - 1 - y, tick_length, 1});
    print(image, plot.x - 2 * tick_length, bottom - y - text_height / 2, ends_at_x, label);
  }
  print(image, 8, plot.y - 28, starts_at_x, is_mel ? "Mel band" : "Frequency (kHz)");
}

static void draw_colour_bar(struct image image, size_t height) {
  const size_t x = image.width - right_margin + bar_gap;
  for (size_t y = 0; y < height; y++) {
    paint(image, (struct box){x, top_margin + y, bar_width, 1}, 1 - (float)y / (float)(height - 1));
  }
  for (int decibels = 0; decibels <= decibel_range; decibels += 20) {
    char label[32];
    snprintf(label, sizeof label, "%d", -decibels);
    const size_t y = top_margin + (height - 1) * decibels / decibel_range;
    ink(image, (struct box){x + bar_width, y, tick_length, 1});
    print(image, x + bar_width + 2 * tick_length, y - text_height / 2, starts_at_x, label);
  }
  print(image, image.width - 8, top_margin - 28, ends_at_x, "Level (dB)");
}

static void compose_caption(const struct spectrogram* spectrogram, char caption[longest_text]) {
  const char* slash = strrchr(spectrogram->source, '/');
  snprintf(caption, longest_text, "%s of %s", spectrogram->title,
           slash != NULL ? slash + 1 : spectrogram->source);
  // The font would read outside its table for any other character.
  for (char* c = caption; *c != 0; c++) {
    *c = *c >= ' ' && *c <= '~' ? *c : '?';
  }
}

void write_spectrogram(const char* path, const struct spectrogram* spectrogram) {
  const size_t zoom = spectrogram->zoom;
  const size_t bins = spectrogram->bins;
  const size_t count = spectrogram->frames * bins;
  char caption[longest_text];
  compose_caption(spectrogram, caption);
  const struct box plot = {left_margin, top_margin, spectrogram->frames * zoom, bins * zoom};
  const size_t plot_width = left_margin + plot.width + right_margin;
  const size_t caption_width = width_of(caption) + 16;
  const struct image image = new_image(top_margin + plot.height + bottom_margin,
                                       plot_width > caption_width ? plot_width : caption_width);
  memset(image.pixels, 255, image.height * image.width * 3);

  const float range = decibel_range / spectrogram->decibels_per_level;
  float peak = spectrogram->silence + range;
  for (size_t i = 0; i < count; i++) {
    peak = isfinite(spectrogram->levels[i]) ? fmaxf(peak, spectrogram->levels[i]) : peak;
  }
  for (size_t i = 0; i < count; i++) {
    const struct box cell = {plot.x + i / bins * zoom, plot.y + (bins - 1 - i % bins) * zoom, zoom,
                             zoom};
    paint(image, cell, 1 + (spectrogram->levels[i] - peak) / range);
  }
  print(image, 8, 8, starts_at_x, caption);
  draw_axes(image, plot, spectrogram);
  draw_colour_bar(image, plot.height);
  write_png(path, image);
  free(image.pixels);
}
