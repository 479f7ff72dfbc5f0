// The CPU's name and cache: from cpuinfo, or in a build without it from the CPU alone.
#ifndef QUERN_INIT_DESCRIBE_H
#define QUERN_INIT_DESCRIBE_H

#include "src/init/cpu.h"

// A size outside these is a wrong answer.
enum { quern_smallest_l2_size = 32 << 10, quern_largest_l2_size = 256 << 20 };

// Sets `name` and `l2_size` where it knows them. Returns whether cpuinfo may now be asked.
bool quern_describe_cpu(struct quern_cpu* cpu);

#endif
