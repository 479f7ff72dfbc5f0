// What Quern knows of the machine.
#ifndef QUERN_INIT_CPU_H
#define QUERN_INIT_CPU_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_cpu {
  char name[64];
  // quern_feature bits.
  uint32_t features;
  // One core's share, in bytes, or a default where it is unknown.
  size_t l2_size;
  // Intel's servers have two 512-bit multiply-add pipes, but a core reads their shared cache
  // slowly.
  bool is_intel_server;
};

// Asks cpuinfo, and confirms the features. Without cpuinfo, no feature is lost.
void quern_read_cpu(struct quern_cpu* cpu);

QUERN_END_DECLARATIONS

#endif
