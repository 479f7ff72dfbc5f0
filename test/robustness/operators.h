// A trial for each operator and stream.
#ifndef QUERN_TEST_ROBUSTNESS_OPERATORS_H
#define QUERN_TEST_ROBUSTNESS_OPERATORS_H

#include "test/robustness/trial.h"

namespace quern::test {

struct NamedOperator {
  const char* name;
  Trial::Operator op;
  bool works_in_place = false;
};

std::vector<NamedOperator> NetworkOperators();
std::vector<NamedOperator> RowOperators();
std::vector<NamedOperator> Int8WeightOperators();
std::vector<NamedOperator> Int8LayerOperators();
std::vector<NamedOperator> AudioOperators();
std::vector<NamedOperator> ImageOperators();

inline std::vector<NamedOperator> Operators() {
  std::vector<NamedOperator> all;
  for (const auto& group : {NetworkOperators(), RowOperators(), Int8WeightOperators(),
                            Int8LayerOperators(), AudioOperators(), ImageOperators()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace quern::test

#endif
