// Times a program's steps with the best kernels and with the scalar ones, and prints both.
#ifndef QUERN_EXAMPLES_SUPPORT_TIMING_H
#define QUERN_EXAMPLES_SUPPORT_TIMING_H

#include <math.h>
#include <stddef.h>

// One trip through all the steps.
struct pass {
  // Where the pictures go, or NULL to draw none.
  const char* folder;
  size_t step_count;
  struct step {
    const char* name;
    const char* family;
    double seconds;
  } steps[16];
};

// In seconds.
double now(void);

// Repeats a statement for 20 ms, and records its best time. `family` does most of its work.
#define TIME_STEP(pass, name, family, statement)        \
  do {                                                  \
    struct step step = {name, family, INFINITY};        \
    const double end = now() + 0.02;                    \
    double start = now();                               \
    do {                                                \
      statement;                                        \
      step.seconds = fmin(step.seconds, now() - start); \
    } while ((start = now()) < end);                    \
    (pass)->steps[(pass)->step_count++] = step;         \
  } while (0)

// Runs the steps twice, and prints a table. Only the pass with the best kernels has the folder.
// Call it before any use of Quern.
void compare_with_scalar(void (*run_steps)(struct pass* pass, const void* inputs),
                         const void* inputs, const char* folder);

#endif
