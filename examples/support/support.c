#include "examples/support/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(EXIT_FAILURE);
}

void check(enum quern_status status, const char* what) {
  if (status != quern_status_success) {
    fail("%s: %s", what, quern_status_string(status));
  }
}

static void* require_memory(void* memory) {
  if (memory == NULL) {
    fail("out of memory");
  }
  return memory;
}

void* allocate(size_t count, size_t element_size) {
  return require_memory(calloc(count != 0 ? count : 1, element_size));
}

void* reallocate(void* memory, size_t size) { return require_memory(realloc(memory, size)); }

FILE* open_file(const char* path, const char* mode) {
  FILE* file = fopen(path, mode);
  if (file == NULL) {
    fail("%s: %s", path, strerror(errno));
  }
  return file;
}

void close_output(FILE* file, const char* name) {
  if (ferror(file) || fclose(file) != 0) {
    fail("cannot write %s: %s", name, strerror(errno));
  }
}

uint8_t* read_file(const char* path, size_t* size) {
  FILE* file = strcmp(path, "-") == 0 ? stdin : open_file(path, "rb");
  uint8_t* bytes = NULL;
  *size = 0;
  for (size_t capacity = 1 << 16; !feof(file); capacity *= 2) {
    bytes = reallocate(bytes, capacity + file_padding);
    *size += fread(bytes + *size, 1, capacity - *size, file);
    if (ferror(file)) {
      fail("%s: %s", path, strerror(errno));
    }
  }
  if (*size == 0) {
    fail("%s: the file is empty", path);
  }
  fclose(file);
  memset(bytes + *size, 0, file_padding);
  return bytes;
}
