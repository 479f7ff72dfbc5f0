#include "examples/support/npy.h"

#include "examples/support/support.h"

// Version 1.0 of the format: ten bytes, a description of the length that they give, and the values.
void write_npy(const char* path, size_t rows, size_t columns, const float* values) {
  static const char start[10] = "\x93NUMPY\x01\x00\x76";
  char description[0x76];
  snprintf(description, sizeof description,
           "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu)}", rows, columns);
  FILE* file = open_file(path, "wb");
  fwrite(start, sizeof start, 1, file);
  fprintf(file, "%-*s\n", (int)sizeof description - 1, description);
  fwrite(values, sizeof(float), rows * columns, file);
  close_output(file, path);
}
