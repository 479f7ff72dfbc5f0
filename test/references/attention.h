// Attention of one query, from its definition, in double.
#ifndef QUERN_TEST_REFERENCES_ATTENTION_H
#define QUERN_TEST_REFERENCES_ATTENTION_H

#include <algorithm>
#include <cmath>
#include <vector>

namespace quern::test {

struct AttendedKey {
  const float* key;
  const float* value;
  // −Inf masks it.
  float bias;
};

struct Attended {
  std::vector<double> output;
  // That of quern/attention.h.
  double bound;
};

inline Attended Attend(const float* query, const std::vector<AttendedKey>& keys, size_t depth,
                       size_t value_depth, double scale) {
  std::vector<std::pair<double, const float*>> scored;
  double peak = -INFINITY, largest_score = 0, largest_value = 0;
  for (const AttendedKey& key : keys) {
    if (key.bias == -INFINITY) {
      continue;
    }
    double score = key.bias, magnitude = std::abs(score);
    for (size_t i = 0; i < depth; i++) {
      const double term = scale * query[i] * key.key[i];
      score += term;
      magnitude += std::abs(term);
    }
    scored.emplace_back(score, key.value);
    peak = std::max(peak, score);
    largest_score = std::max(largest_score, magnitude);
  }
  std::vector<double> output(value_depth);
  double total = 0;
  for (const auto& [score, value] : scored) {
    const double weight = std::exp(score - peak);
    total += weight;
    for (size_t i = 0; i < value_depth; i++) {
      output[i] += weight * value[i];
      largest_value = std::max<double>(largest_value, std::abs(value[i]));
    }
  }
  for (double& sum : output) {
    sum = scored.empty() ? 0 : sum / total;
  }
  const double units = 2 * static_cast<double>(depth + 4) * largest_score +
                       static_cast<double>(keys.size()) / 8 + 300;
  return {output, units * 0x1p-24 * largest_value};
}

}  // namespace quern::test

#endif
