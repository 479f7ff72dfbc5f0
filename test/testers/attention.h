#ifndef QUERN_TEST_TESTERS_ATTENTION_H
#define QUERN_TEST_TESTERS_ATTENTION_H

#include <gtest/gtest.h>

#include "src/ukernels/matmul/f32_attention/attention.h"
#include "test/references/attention.h"
#include "test/support/attention.h"
#include "test/support/guarded-buffer.h"
#include "test/support/setter.h"

namespace quern::test {

class AttentionMicrokernelTester {
 public:
  enum class Mask { kNone, kShared, kForEachRow };

  QUERN_SETTER(size_t, rows, 1)
  QUERN_SETTER(size_t, keys, 5)
  QUERN_SETTER(size_t, depth, 3)
  QUERN_SETTER(size_t, value_depth, 3)
  QUERN_SETTER(quern_type, type, quern_type_f32)
  QUERN_SETTER(Mask, mask, Mask::kNone)
  QUERN_SETTER(quern_type, mask_type, quern_type_u8)
  QUERN_SETTER(size_t, longest_run, 3)
  QUERN_SETTER(bool, causal, false)

  // Both kernels, against the reference. With a mask, keys that the first row masks are then
  // spoiled, which must change none of that row's bits.
  void Test(const quern_f32_attention_config& config) const {
    SCOPED_TRACE(testing::Message() << rows_ << " rows, " << keys_ << " keys, depths " << depth_
                                    << " and " << value_depth_ << ", type " << type_);
    Random random(rows_ + 7 * keys_ + 31 * depth_ + value_depth_);
    Operands x = {
        random.Floats(rows_ * depth_), AttentionOperand::Values(random, type_, keys_ * depth_),
        AttentionOperand::Values(random, type_, keys_ * value_depth_),
        AttentionOperand::Mask(random, mask_type_, MaskStart(rows_ - 1) + keys_, longest_run_)};
    const std::vector<float> in_panels = Run(config, config.attend_in_panels, x, Guard::kAfter);
    const std::vector<float> in_place = Run(config, config.attend_in_place, x, Guard::kAfter);
    for (size_t r = 0; r < rows_; r++) {
      const Attended expected = Reference(x, r);
      for (size_t i = 0, at = r * value_depth_; i < value_depth_; i++, at++) {
        ASSERT_NEAR(in_panels[at], expected.output[i], expected.bound) << r << ", " << i;
        ASSERT_NEAR(in_place[at], expected.output[i], expected.bound) << r << ", " << i;
      }
    }

    SpoilMaskedKeys(x);
    const size_t compared = value_depth_ * (mask_ == Mask::kForEachRow || causal_ ? 1 : rows_);
    for (const auto& [ukernel, before] : {std::pair(config.attend_in_panels, &in_panels),
                                          std::pair(config.attend_in_place, &in_place)}) {
      const std::vector<float> after = Run(config, ukernel, x, Guard::kBefore);
      for (size_t at = 0; at < compared; at++) {
        ASSERT_EQ(BitsOf(after[at]), BitsOf((*before)[at])) << "at " << at;
      }
    }
  }

 private:
  static constexpr float kScale = 0.75f;

  struct Operands {
    std::vector<float> queries;
    AttentionOperand keys, values, mask;
  };

  size_t MaskStart(size_t row) const { return mask_ == Mask::kForEachRow ? row * keys_ : 0; }
  size_t KeyCount(size_t row) const {
    return causal_ ? keys_ - std::min(keys_, rows_ - 1 - row) : keys_;
  }
  float Bias(const Operands& x, size_t row, size_t key) const {
    return key >= KeyCount(row)   ? -INFINITY
           : mask_ == Mask::kNone ? 0
                                  : x.mask.floats[MaskStart(row) + key];
  }

  Attended Reference(const Operands& x, size_t row) const {
    std::vector<AttendedKey> keys(keys_);
    for (size_t j = 0; j < keys_; j++) {
      keys[j] = {&x.keys.floats[j * depth_], &x.values.floats[j * value_depth_], Bias(x, row, j)};
    }
    return Attend(&x.queries[row * depth_], keys, depth_, value_depth_, kScale);
  }

  void SpoilMaskedKeys(Operands& x) const {
    for (size_t j = 0; j < keys_; j++) {
      if (Bias(x, 0, j) == -INFINITY) {
        x.keys.Set(j * depth_ + j % depth_, j % 2 == 0 ? NAN : INFINITY);
        x.values.Set(j * value_depth_ + j % value_depth_, j % 3 == 0 ? NAN : -INFINITY);
      }
    }
  }

  std::vector<float> Run(const quern_f32_attention_config& config,
                         quern_attention_ukernel_fn ukernel, const Operands& x, Guard guard) const {
    const GuardedBuffer queries(x.queries, guard);
    const GuardedBuffer keys(x.keys.bytes, guard), values(x.values.bytes, guard);
    const GuardedBuffer mask(x.mask.bytes, guard);
    const GuardedBuffer<float> output(rows_ * value_depth_, guard);
    const GuardedBuffer<char> scratch(config.scratch_size(rows_, depth_, value_depth_), guard);
    std::vector<quern_attention_row> rows(rows_);
    for (size_t r = 0; r < rows_; r++) {
      rows[r] = {&queries[r * depth_],
                 mask_ == Mask::kNone ? nullptr : mask.data() + MaskStart(r) * x.mask.element_size,
                 &output[r * value_depth_], KeyCount(r)};
    }
    const quern_attention_head head = {depth_,
                                       value_depth_,
                                       type_,
                                       mask_type_,
                                       kScale,
                                       keys.data(),
                                       values.data(),
                                       depth_ * x.keys.element_size,
                                       value_depth_ * x.values.element_size};
    ukernel(&head, rows_, rows.data(), scratch.data());
    return output.ToVector();
  }
};

}  // namespace quern::test

#endif
