/* Initialisation, statuses and limits, and the rules that hold for the whole library.
 *
 * Microkernels are function pointers, reached through a family's config. They never allocate, lock
 * or validate. They read and write exactly the elements that they are given, need no more than the
 * element's alignment, and do nothing for a count of 0. A config is immutable and lives as long as
 * the library. quern_get_<family>_config() gives the best one for this CPU and is never NULL.
 * quern_list_<family>_config(index) gives each one that it can run, best first, and then NULL.
 *
 * Operators follow create, run, delete. Only create allocates, and it copies what it is given. A
 * created operator is immutable: several threads may run it at once, each with its own workspace.
 * A workspace needs no alignment, and what it held before does not matter. A call that fails writes
 * nothing. Deleting NULL does nothing.
 *
 * Inputs may overlap each other. An output or a workspace that overlaps any other buffer gives
 * quern_status_buffers_overlap, unless the operator says that it works in place. Of a workspace,
 * only the size that the operator asks for counts.
 *
 * A struct that starts with `struct_size` may gain fields at its end, so always start from its
 * quern_default_<name>(). A config may gain fields too. Every other struct stays as it is.
 *
 * A run takes the operator, the sizes from the outermost in, the inputs, the output, the workspace
 * and the threads, in that order. A stride follows its pointer.
 *
 * Counts and strides are in elements. The size of what is opaque, such as a workspace or a plan, is
 * in bytes. f16 and bf16 values are uint16_t. Results assume the default floating-point
 * environment, which Quern never changes. */
#ifndef QUERN_BASE_H
#define QUERN_BASE_H

#include <stddef.h>
#include <stdint.h>

/* On Windows, a program that links Quern as a DLL defines QUERN_DLL. */
#if defined(_WIN32) && defined(QUERN_BUILDING_DLL)
#define QUERN_API __declspec(dllexport)
#elif defined(_WIN32) && defined(QUERN_DLL)
#define QUERN_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define QUERN_API __attribute__((visibility("default")))
#else
#define QUERN_API
#endif

#ifdef __cplusplus
#define QUERN_BEGIN_DECLARATIONS extern "C" {
#define QUERN_END_DECLARATIONS }
#else
#define QUERN_BEGIN_DECLARATIONS
#define QUERN_END_DECLARATIONS
#endif

#define QUERN_VERSION_MAJOR 1
#define QUERN_VERSION_MINOR 1
#define QUERN_VERSION_PATCH 0

/* The most bytes that one input, output, workspace or set of packed weights may span: 64 TiB on a
 * 64-bit system. Beyond it, a call gives quern_status_size_overflow. */
#define QUERN_MAX_BUFFER_SIZE (SIZE_MAX > 0xFFFFFFFFU ? SIZE_MAX >> 18 : SIZE_MAX >> 1)

QUERN_BEGIN_DECLARATIONS

/* Later releases may add values. quern_status_string() explains each one. */
enum quern_status {
  quern_status_success = 0,
  quern_status_null_pointer = 1,
  quern_status_out_of_memory = 2,
  quern_status_size_overflow = 3,
  quern_status_workspace_too_small = 4,
  quern_status_output_too_small = 5,
  quern_status_input_too_small = 6,
  quern_status_buffers_overlap = 7,
  quern_status_invalid_max_isa = 8,
  quern_status_invalid_struct_size = 9,
  quern_status_invalid_threads = 10,
  quern_status_invalid_type = 11,
  quern_status_invalid_enum = 12,
  quern_status_invalid_shape = 13,
  quern_status_invalid_channels = 14,
  quern_status_invalid_groups = 15,
  quern_status_invalid_kernel_size = 16,
  quern_status_invalid_stride = 17,
  quern_status_invalid_dilation = 18,
  quern_status_invalid_clamp = 19,
  quern_status_invalid_scale = 20,
  quern_status_invalid_parameter = 21,
  quern_status_invalid_window = 22,
  quern_status_invalid_hop = 23,
  quern_status_invalid_sample_rate = 24,
  quern_status_invalid_frequency_range = 25,
  quern_status_unsupported_fft_size = 26,
  quern_status_unsupported_algorithm = 27,
  quern_status_stream_ended = 28,
  quern_status_invalid_extension = 29,
  quern_status_partial_block = 30
};

enum quern_type {
  quern_type_u8 = 1,
  quern_type_i8 = 2,
  quern_type_u16 = 3,
  quern_type_i16 = 4,
  quern_type_u32 = 5,
  quern_type_i32 = 6,
  quern_type_f16 = 7,
  quern_type_bf16 = 8,
  quern_type_f32 = 9
};

/* A static sentence that names the cause. Never NULL. */
QUERN_API const char* quern_status_string(enum quern_status status);

/* Reads the CPU and the environment, which decide every family's kernel. It is idempotent and
 * thread-safe, and getters and operators call it on first use. The CPU, or the system, has the last
 * word on what can run, so the choice is the same with any version of cpuinfo, and without /proc.
 *
 * QUERN_MAX_ISA=scalar|sse41|avx2|avx512|neon|wasmsimd lowers the choice to that instruction set
 * and its extensions. A value that is unknown, or of another architecture, gives
 * quern_status_invalid_max_isa and the architecture's baseline.
 *
 * QUERN_DISABLE_EXTENSIONS switches off the extensions that it lists, with commas between: avxvnni
 * (of avx2), avx512vnni (of avx512), dotprod and i8mm (of neon), and relaxedsimd (of wasmsimd). It
 * may name one that this CPU or architecture lacks. An unknown name gives
 * quern_status_invalid_extension, and switches all off. */
QUERN_API enum quern_status quern_initialize(void);

/* The processor's name, or "unknown". */
QUERN_API const char* quern_get_cpu_name(void);

/* The widest instruction set in use, spelt as in QUERN_MAX_ISA. */
QUERN_API const char* quern_get_isa_name(void);

/* Each extension that kernels may use, spelt as in QUERN_DISABLE_EXTENSIONS, and then NULL. One
 * that Quern's compiler could not build for is left out. */
QUERN_API const char* quern_list_extension_names(size_t index);

struct quern_kernel_choice {
  const char* family;
  const char* variant;
};

/* The variant picked for each family, those inside operators included, and then NULL. The names
 * are for people to read, and may change between releases. */
QUERN_API const struct quern_kernel_choice* quern_list_kernel_choices(size_t index);

QUERN_END_DECLARATIONS

#endif
