// The functions of src/simd/math.h, against their bounds.
#ifndef QUERN_TEST_SIMD_CHECKS_MATH_H
#define QUERN_TEST_SIMD_CHECKS_MATH_H

#include <cmath>

#include "test/references/unary.h"
#include "test/simd/checks/across-lanes.h"
#include "test/simd/checks/check.h"

namespace quern::test {

inline Check Approximates(const UnaryContract& contract) {
  return [=](const Operation& operation) {
    const auto apply = [&](std::vector<float> x) {
      x.resize(x.size() + operation.lanes);
      operation(x.data(), x.data(), x.size() / operation.lanes);
      return x;
    };
    Random random;
    std::vector<float> x = contract.exact_inputs;
    for (const Word word : Mixture(kFloat, 2048, random)) {
      x.insert(x.end(), {FloatOf(word), random.Float(contract.low, contract.high)});
    }
    std::vector<float> negated(x.size());
    std::transform(x.begin(), x.end(), negated.begin(), std::negate<>());
    const std::vector<float> y = apply(x);
    const std::vector<float> mirrored = apply(negated);
    for (size_t i = 0; i < x.size(); i++) {
      const double exact = contract.exact(x[i]);
      ASSERT_LE(contract.Error(x[i], y[i], exact), contract.max_ulp) << "x = " << x[i];
      ASSERT_FALSE(y[i] < contract.min_output || y[i] > contract.max_output) << "x = " << x[i];
      ASSERT_TRUE(!contract.odd || SameValue(mirrored[i], -y[i])) << "x = " << x[i];
      ASSERT_TRUE(i >= contract.exact_inputs.size() || SameValue(y[i], static_cast<float>(exact)))
          << "x = " << x[i];
    }
  };
}

inline void AddMathChecks(Checks& checks) {
  checks["vf32_exp"] = Approximates(contracts::f32_vexp());
  checks["vf32_log"] = Approximates(contracts::f32_vlog());
  checks["vf32_sigmoid"] = Approximates(contracts::f32_vsigmoid());
  checks["vf32_tanh"] = Approximates(contracts::f32_vtanh());
  checks["vf32_erf"] = Approximates(contracts::vf32_erf());
  checks["vf32_silu"] = Approximates(contracts::f32_vsilu());
  checks["vf32_gelu"] = Approximates(contracts::f32_vgelu());
  checks["vf32_gelu_tanh"] = Approximates(contracts::f32_vgelu_tanh());
  for (const char* single : {"vf32_tanh", "vf32_silu", "vf32_gelu", "vf32_gelu_tanh"}) {
    checks[std::string(single) + "_each"] =
        Computes(kFloat, kFloat, [=](Words& in, const Operation& operation) {
          Words out(4 * operation.lanes);
          Operation(operation.vocabulary, single)(in.data(), out.data(), 4);
          return out;
        });
  }
  checks["vf32_hardswish"] = Approximates(contracts::vf32_hardswish());
}

}  // namespace quern::test

#endif
