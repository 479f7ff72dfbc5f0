// One run of attention, with its operands.
#ifndef QUERN_BENCH_SUPPORT_ATTENTION_H
#define QUERN_BENCH_SUPPORT_ATTENTION_H

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "quern/attention.h"

namespace quern::bench {

struct AttentionShape {
  size_t heads, key_heads, queries, keys, depth;
  quern_type type = quern_type_f32;
  bool causal = false;

  // Of both products, masked scores included.
  size_t Flop() const { return 4 * heads * queries * keys * depth; }
};

struct AttentionLayer {
  explicit AttentionLayer(const AttentionShape& s)
      : shape(s),
        queries(RandomBuffer(s.heads * s.queries * s.depth)),
        output(queries.size()),
        floats(RandomBuffer(2 * s.key_heads * s.keys * s.depth)),
        halves(RandomBuffer<uint16_t>(floats.size(), 0x2000, 0x3C00)) {
    quern_attention_options options = quern_default_attention_options();
    options.heads = s.heads;
    options.key_heads = s.key_heads;
    options.depth = s.depth;
    options.key_value_type = s.type;
    options.causal = s.causal;
    op = Create(quern_create_attention, quern_delete_attention, &options);
    workspace.resize(SizeFrom(quern_get_attention_workspace_size, op.get(), 1));
  }

  // The keys are the first half, and the values the second.
  const void* Half(size_t index) const {
    const size_t start = index * floats.size() / 2;
    return shape.type == quern_type_f16 ? static_cast<const void*>(&halves[start]) : &floats[start];
  }

  quern_status Run() {
    return quern_run_attention(op.get(), 1, shape.queries, shape.keys, queries.data(), nullptr,
                               Half(0), nullptr, Half(1), nullptr, nullptr, nullptr, output.data(),
                               nullptr, workspace.data(), workspace.size(), nullptr);
  }

  AttentionShape shape;
  Buffer<float> queries, output, floats;
  Buffer<uint16_t> halves;
  std::shared_ptr<quern_attention> op;
  Buffer<char> workspace;
};

}  // namespace quern::bench

#endif
