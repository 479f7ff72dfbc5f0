#include "examples/whisper/windows.h"

#include <math.h>

#include "examples/whisper/config.h"

// Loudness is measured in frames of 10 ms. A pause is judged by 200 ms on each side, which is
// longer than the stop before a consonant.
enum { frame_length = model_rate / 100, pause_frames = 20 };

// The standard deviation, so that a recorder's offset does not count.
static double loudness(const float* frame) {
  double sum = 0, squares = 0;
  for (size_t i = 0; i < frame_length; i++) {
    sum += frame[i];
    squares += (double)frame[i] * frame[i];
  }
  return sqrt(fmax(squares - sum * sum / frame_length, 0) / frame_length);
}

size_t find_window(const float* samples, size_t count, size_t longest) {
  if (count <= longest) {
    return count;
  }
  // The cut is in the last third. It leaves a sixth at least, since a few words alone are misheard.
  const size_t first = longest * 2 / 3 / frame_length;
  const size_t last =
      (count - longest / 6 < longest ? count - longest / 6 : longest) / frame_length;
  double levels[window_frames + pause_frames];
  for (size_t frame = first - pause_frames; frame < last + pause_frames; frame++) {
    levels[frame] = loudness(samples + frame * frame_length);
  }
  size_t best = last;
  double least = INFINITY;
  for (size_t cut = last; cut >= first; cut--) {
    double level = 0;
    for (size_t i = 0; i < pause_frames; i++) {
      level += (double)(pause_frames - i) * (levels[cut - 1 - i] + levels[cut + i]);
    }
    if (level < least) {
      least = level;
      best = cut;
    }
  }
  return best * frame_length;
}

bool is_silent(const float* samples, size_t count) {
  for (size_t start = 0; start + frame_length <= count; start += frame_length) {
    if (loudness(samples + start) > 1.0 / 32768) {
      return false;
    }
  }
  return true;
}
