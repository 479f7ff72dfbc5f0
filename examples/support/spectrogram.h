// Pictures of spectra over time, with a caption, labelled axes and a colour bar.
#ifndef QUERN_EXAMPLES_SUPPORT_SPECTROGRAM_H
#define QUERN_EXAMPLES_SUPPORT_SPECTROGRAM_H

#include <stddef.h>

struct spectrogram {
  // The caption is "<title> of <the source's file name>". The font shows other than ASCII as "?".
  const char* title;
  const char* source;

  // [frames][bins] of logarithms. The colours span the 80 dB below the largest.
  const float* levels;
  size_t frames;
  size_t bins;
  float decibels_per_level;
  // The colours start no lower than this, so that silence is black.
  float silence;

  double seconds_per_frame;
  // 0 if the bins are mel bands.
  double hertz_per_bin;
  // Each level is this many pixels square.
  size_t zoom;
};

void write_spectrogram(const char* path, const struct spectrogram* spectrogram);

#endif
