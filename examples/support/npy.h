#ifndef QUERN_EXAMPLES_SUPPORT_NPY_H
#define QUERN_EXAMPLES_SUPPORT_NPY_H

#include <stddef.h>

// A matrix, for numpy.load().
void write_npy(const char* path, size_t rows, size_t columns, const float* values);

#endif
