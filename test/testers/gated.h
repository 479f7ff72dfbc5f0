#ifndef QUERN_TEST_TESTERS_GATED_H
#define QUERN_TEST_TESTERS_GATED_H

#include "quern/activation-layer.h"
#include "test/references/unary.h"
#include "test/testers/run.h"

namespace quern::test {

class GatedMicrokernelTester : public RunTester {
 public:
  using RunTester::RunTester;

  void Test(const quern_f32_gated_config& config) const {
    Test(config.silu, contracts::f32_vsilu());
    Test(config.gelu, contracts::f32_vgelu());
    Test(config.gelu_tanh, contracts::f32_vgelu_tanh());
  }

 private:
  void Test(quern_f32_gated_ukernel_fn ukernel, const UnaryContract& contract) const {
    std::vector<float> gates = Random(Seed()).Floats(count_, -8, 8);
    for (size_t i = 3; i < count_; i += 5) {
      gates[i] = contract.exact_inputs[i / 5 % contract.exact_inputs.size()];
    }
    // Times 1 it is the activation, which is held to its contract and then gives the products.
    const GuardedBuffer<float> gate(gates, guard_);
    const GuardedBuffer<float> plain(std::vector<float>(count_, 1), guard_);
    ukernel(count_, gate.data(), plain.data(), plain.data());
    for (size_t i = 0; i < count_; i++) {
      ASSERT_LE(contract.Error(gates[i], plain[i], contract.exact(gates[i])), contract.max_ulp);
    }
    const GuardedBuffer<float> value = Floats(1);
    ukernel(count_, gate.data(), value.data(), gate.data());
    ExpectEach(gate, [&](size_t i) { return plain[i] * value[i]; });
  }
};

}  // namespace quern::test

#endif
