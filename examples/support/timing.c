// For fork, setenv, clock_gettime and anonymous mappings.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include "examples/support/timing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "examples/support/support.h"

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// A process picks its kernels once, so the scalar pass is a child, forked before that choice.
static const struct pass* run_scalar_pass(void (*run_steps)(struct pass*, const void*),
                                          const void* inputs) {
  // Otherwise a child that fails would print it again.
  fflush(stdout);
  struct pass* pass =
      mmap(NULL, sizeof *pass, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = pass == MAP_FAILED ? -1 : fork();
  if (child < 0) {
    fail("cannot start the scalar pass");
  }
  if (child == 0) {
    setenv("QUERN_MAX_ISA", "scalar", 1);
    run_steps(pass, inputs);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFEXITED(status)) {
    fail("the scalar pass failed");
  }
  if (status != 0) {
    exit(EXIT_FAILURE);  // The child has said why.
  }
  return pass;
}

static const char* variant_of(const char* family) {
  const struct quern_kernel_choice* choice = NULL;
  for (size_t i = 0; (choice = quern_list_kernel_choices(i)) != NULL; i++) {
    if (strcmp(choice->family, family) == 0) {
      return choice->variant;
    }
  }
  fail("there is no family %s", family);
}

static void report(const struct pass* best, const struct pass* scalar) {
  printf("\nCPU: %s, using %s\n\n", quern_get_cpu_name(), quern_get_isa_name());
  printf("%-20s %-46s %9s %10s %8s\n", "Step", "Variant", "ms", "Scalar ms", "Speed-up");
  for (size_t i = 0; i < best->step_count; i++) {
    const struct step* step = &best->steps[i];
    const double scalar_seconds = scalar->steps[i].seconds;
    printf("%-20s %-46s %9.3f %10.3f %7.1fx\n", step->name, variant_of(step->family),
           1e3 * step->seconds, 1e3 * scalar_seconds, scalar_seconds / step->seconds);
  }
}

void compare_with_scalar(void (*run_steps)(struct pass* pass, const void* inputs),
                         const void* inputs, const char* folder) {
  const struct pass* scalar = run_scalar_pass(run_steps, inputs);
  struct pass best = {.folder = folder};
  run_steps(&best, inputs);
  report(&best, scalar);
}
