// Quantises weights, in plain C so that every CPU writes the same bytes.
#ifndef QUERN_UKERNELS_MATMUL_BLOCKS_FROM_FLOATS_H
#define QUERN_UKERNELS_MATMUL_BLOCKS_FROM_FLOATS_H

#include <stdbool.h>

#include "quern/base.h"

// Whether every magnitude is below `limit`. NaN is not.
bool quern_all_below(size_t count, const float* weights, float limit);

// Gives the row's scale.
float quern_make_int8_row(size_t depth, const float* restrict weights, int8_t* restrict row);

// These take 32 weights, whose scale must fit an f16.
void quern_make_q8_0_block(const float* weights, uint8_t* block);
void quern_make_q4_0_block(const float* weights, uint8_t* block);

#endif
