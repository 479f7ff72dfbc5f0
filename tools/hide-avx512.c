// Preloaded into a program, this makes its CPU look as if it ended at AVX2, to Quern and to peers
// that have no such setting. Linux turns each CPUID into a fault, which is answered here.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const unsigned char cpuid_instruction[] = {0x0F, 0xA2};

static long allow_cpuid(long is_allowed) {
  return syscall(SYS_arch_prctl, ARCH_SET_CPUID, is_allowed);
}

static void answer(int number, siginfo_t* info, void* context) {
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const void* instruction = (const void*)registers[REG_RIP];
  if (info->si_code != SI_KERNEL ||
      memcmp(instruction, cpuid_instruction, sizeof cpuid_instruction) != 0) {
    signal(number, SIG_DFL);
    return;
  }
  const unsigned leaf = (unsigned)registers[REG_RAX], subleaf = (unsigned)registers[REG_RCX];
  unsigned a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  // Every later vector extension is in leaf 7, and AVX2's generation has nothing in its c or d.
  if (leaf == 7) {
    b &= subleaf == 0 ? bit_AVX2 | bit_BMI | bit_BMI2 : 0;
    a = c = d = 0;
  }
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += sizeof cpuid_instruction;
}

__attribute__((constructor)) static void start(void) {
  const struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
  if (sigaction(SIGSEGV, &action, NULL) != 0 || allow_cpuid(0) != 0) {
    perror("cannot hide AVX-512, which needs a CPU with cpuid_fault");
    exit(EXIT_FAILURE);
  }
}
