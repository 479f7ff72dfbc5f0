/* Scaled dot-product attention, softmax(scale·Q·Kᵀ + mask)·V, which never stores the scores.
 *
 * Let u = 2^−24, and S be the largest of a query's scores with every term taken as positive. Each
 * output is within (2·(depth + 4)·S + key_count/8 + 300)·u of the largest magnitude among the
 * values that it averages. Their sum must not overflow. The order of the sums follows the shapes,
 * so a query's last bits may differ between a call of its own and one with others.
 *
 * A masked key changes no bit of a result, whatever it and its value hold. A query that attends to
 * no key gives zeros. A score of NaN or +Inf makes its query's whole output NaN, and a value that
 * is not finite spoils its own column alone. */
#ifndef QUERN_ATTENTION_H
#define QUERN_ATTENTION_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "quern/threads.h"

/* The most heads, and the greatest depth. */
#define QUERN_MAX_ATTENTION_DIMENSION 65536

QUERN_BEGIN_DECLARATIONS

enum quern_attention_mask {
  quern_attention_mask_none = 0,
  /* A byte for each score. Zero masks the key, and anything else attends to it. */
  quern_attention_mask_boolean = 1,
  /* A float that is added to each score. −Inf masks the key. */
  quern_attention_mask_additive = 2
};

struct quern_attention_options {
  size_t struct_size;
  /* Of the queries and the output. No default. */
  size_t heads;
  /* Of the keys and values. It divides `heads`, and head h reads key head h/(heads/key_heads). The
   * default of 0 means `heads`. */
  size_t key_heads;
  /* Of the queries and keys. No default. */
  size_t depth;
  /* Of the values and the output. The default of 0 means `depth`. */
  size_t value_depth;
  /* f32, the default, or f16. */
  enum quern_type key_value_type;
  /* None by default. */
  enum quern_attention_mask mask;
  /* Any finite number. The default of NaN means 1/√depth. */
  float scale;
  /* Also masks the keys after i + key_count − query_count from query i, so that the last query is
   * level with the last key. False by default. */
  bool causal;
};

static inline struct quern_attention_options quern_default_attention_options(void) {
  struct quern_attention_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.key_value_type = quern_type_f32;
  options.scale = NAN;
  return options;
}

/* Of a tensor [batch][head][row][...] whose last axis is dense. Heads that lie side by side in each
 * row, as a fully connected layer leaves them, have {rows·heads·depth, depth, heads·depth}. */
struct quern_attention_strides {
  size_t batch;
  size_t head;
  size_t row;
};

/* One row, repeated along all three axes. */
static inline struct quern_attention_strides quern_default_attention_strides(void) {
  const struct quern_attention_strides strides = {0, 0, 0};
  return strides;
}

struct quern_attention;

QUERN_API enum quern_status quern_create_attention(const struct quern_attention_options* options,
                                                   struct quern_attention** op);

/* It serves every batch and length. Under 1 MB a thread, for depths up to 256. */
QUERN_API enum quern_status quern_get_attention_workspace_size(const struct quern_attention* op,
                                                               size_t thread_count,
                                                               size_t* workspace_size);

/* queries  [batch][heads][query_count][depth]
 * keys     [batch][key_heads][key_count][depth]
 * values   [batch][key_heads][key_count][value_depth]
 * mask     [batch][heads][query_count][key_count], which is ignored if the options name none
 * output   [batch][heads][query_count][value_depth]
 *
 * Any count may be 0. NULL strides mean a dense tensor. An input may have any strides, and 0
 * repeats it along that axis. The output's must keep its elements apart. */
QUERN_API enum quern_status quern_run_attention(
    const struct quern_attention* op, size_t batch, size_t query_count, size_t key_count,
    const float* queries, const struct quern_attention_strides* query_strides, const void* keys,
    const struct quern_attention_strides* key_strides, const void* values,
    const struct quern_attention_strides* value_strides, const void* mask,
    const struct quern_attention_strides* mask_strides, float* output,
    const struct quern_attention_strides* output_strides, void* workspace, size_t workspace_size,
    const struct quern_threads* threads);

QUERN_API void quern_delete_attention(struct quern_attention* op);

QUERN_END_DECLARATIONS

#endif
