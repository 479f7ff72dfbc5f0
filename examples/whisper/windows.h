// Cuts a clip into the windows that the model hears. They do not overlap, and end in pauses, so
// that each word is whole in one window and in no other.
#ifndef QUERN_EXAMPLES_WHISPER_WINDOWS_H
#define QUERN_EXAMPLES_WHISPER_WINDOWS_H

#include <stdbool.h>
#include <stddef.h>

// The length of the first window of these samples, which is at most `longest`, itself 3 s or more.
size_t find_window(const float* samples, size_t count, size_t longest);

// Whether they hold no more than the rounding of 16-bit samples.
bool is_silent(const float* samples, size_t count);

#endif
