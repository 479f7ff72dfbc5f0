// Attention of some queries to one head of keys and values. The keys come a block at a time. Each
// query keeps its peak score so far, and the total of its weights and its sums of values relative
// to that peak, which it scales down whenever the peak rises.
//
// The results are those of quern/attention.h, and a query's do not depend on the others in its
// call.
#ifndef QUERN_UKERNELS_F32_ATTENTION_ATTENTION_H
#define QUERN_UKERNELS_F32_ATTENTION_ATTENTION_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_attention_row {
  const float* query;
  // An element for each of the head's keys. It is NULL in all of a call's rows, or in none.
  const void* mask;
  float* output;
  // It attends to none of the keys after these. No row has fewer than the one before it.
  size_t key_count;
};

struct quern_attention_head {
  // Both are at least 1.
  size_t depth, value_depth;
  // f32 or f16.
  enum quern_type key_value_type;
  // u8 for a boolean mask, or f32 for an additive one.
  enum quern_type mask_type;
  float scale;
  const void *keys, *values;
  // In bytes.
  size_t key_step, value_step;
};

typedef void (*quern_attention_ukernel_fn)(const struct quern_attention_head* head,
                                           size_t row_count, const struct quern_attention_row* rows,
                                           void* scratch);

struct quern_f32_attention_config {
  const char* name;
  // Gives each query a lane, in panels of `panel_rows`, and copies each block of keys and values.
  quern_attention_ukernel_fn attend_in_panels;
  // Runs along the depth, and reads keys and values in place. It is faster up to `few_rows`.
  quern_attention_ukernel_fn attend_in_place;
  // The bytes that either needs, for up to `row_count` rows.
  size_t (*scratch_size)(size_t row_count, size_t depth, size_t value_depth);
  size_t panel_rows, few_rows;
};
const struct quern_f32_attention_config* quern_get_f32_attention_config(void);
const struct quern_f32_attention_config* quern_list_f32_attention_config(size_t index);

QUERN_END_DECLARATIONS

#endif
