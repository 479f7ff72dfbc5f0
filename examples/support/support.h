// What all the examples share: errors, memory and files. Whatever fails says why and exits.
#ifndef QUERN_EXAMPLES_SUPPORT_SUPPORT_H
#define QUERN_EXAMPLES_SUPPORT_SUPPORT_H

#include <quern.h>
#include <stdio.h>

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);

// Fails with "<what>: <the status's sentence>" unless the status is success.
void check(enum quern_status status, const char* what);

// Neither returns NULL, and `allocate` zeroes. Release with free().
void* allocate(size_t count, size_t element_size);
void* reallocate(void* memory, size_t size);

FILE* open_file(const char* path, const char* mode);

// Fails if any write to the file did. A full disk may show only now.
void close_output(FILE* file, const char* name);

// All of a file or a pipe, and then `file_padding` zeros. "-" is the standard input.
enum { file_padding = 256 };
uint8_t* read_file(const char* path, size_t* size);

#endif
