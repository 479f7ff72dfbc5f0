// The operations that work on each lane alone. They must agree with the scalar vocabulary. Those
// that scalar lacks, or whose code it shares, have a reference of their own.
#ifndef QUERN_TEST_SIMD_CHECKS_LANEWISE_H
#define QUERN_TEST_SIMD_CHECKS_LANEWISE_H

#include <cmath>
#include <utility>

#include "test/simd/checks/check.h"
#include "test/support/setter.h"

namespace quern::test {

// One lane's operands.
struct Lane {
  Word a, b, c;
  size_t n;
  bool is_fused;

  float x() const { return FloatOf(a); }
  float y() const { return FloatOf(b); }
  float z() const { return FloatOf(c); }
};

class Lanewise {
  using Allows = bool (*)(Lane);
  using Operand = Word (*)(Lane);
  using Reference = std::function<Word(Lane)>;

  // n runs from 0 to this.
  QUERN_SETTER(size_t, last_n, 0)
  // Makes the second operand one that the operation takes.
  QUERN_SETTER(Operand, second, nullptr)
  // Operands outside the contract are replaced by ones.
  QUERN_SETTER(Allows, allows, nullptr)

  Lanewise& reference(Reference value) {
    reference_ = std::move(value);
    return *this;
  }

  Lanewise(Kind in, Kind out) : in_(in), out_(out) {}

  // Scalar is not compared with itself.
  bool AppliesTo(const quern_vocabulary& vocabulary) const {
    return reference_ || &vocabulary != quern_vocabularies[0];
  }

  void operator()(const Operation& operation) const {
    const Reference expected = reference_ ? reference_ : Scalar(operation.probe->name);
    const size_t lanes = operation.lanes;
    const std::vector<Lane> all = Operands(operation.vocabulary.is_fused);
    Words in(3 * lanes);
    Words out(lanes);
    for (size_t first = 0; first < all.size(); first += lanes) {
      for (size_t i = 0; i < lanes; i++) {
        in[i] = all[first + i].a;
        in[lanes + i] = all[first + i].b;
        in[2 * lanes + i] = all[first + i].c;
      }
      // Every n meets a share of the operands, and with few of them, all.
      const size_t step = last_n_ > 1 ? 5 : 1;
      for (size_t n = first / lanes % step; n <= last_n_; n += step) {
        operation(in.data(), out.data(), n);
        for (size_t i = 0; i < lanes; i++) {
          Lane lane = all[first + i];
          lane.n = n;
          if (!Same(out_, out[i], expected(lane))) {
            FAIL() << std::hex << "lane " << i << " gave " << out[i] << ", not " << expected(lane)
                   << ", for " << lane.a << ", " << lane.b << ", " << lane.c << " and n = " << n;
          }
        }
      }
    }
  }

 private:
  static Reference Scalar(const char* name) {
    return [scalar = Operation(*quern_vocabularies[0], name)](Lane lane) {
      const Word in[] = {lane.a, lane.b, lane.c};
      Word out;
      scalar(in, &out, lane.n);
      return out;
    };
  }

  // Every pair of edges, and then random words, to a multiple of any ISA's lanes.
  std::vector<Lane> Operands(bool is_fused) const {
    Random random;
    const Words edges = Edges(in_);
    const size_t pairs = edges.size() * edges.size();
    const Words thirds = Mixture(in_, (pairs + 1024) / 64 * 64, random);
    std::vector<Lane> all;
    for (size_t i = 0; i < thirds.size(); i++) {
      Lane lane = {i < pairs ? edges[i % edges.size()] : RandomWord(in_, random),
                   i < pairs ? edges[i / edges.size()] : RandomWord(in_, random), thirds[i], 0,
                   is_fused};
      lane.b = second_ ? second_(lane) : lane.b;
      all.push_back(!allows_ || allows_(lane) ? lane : Lane{1, 1, 1, 0, is_fused});
    }
    return all;
  }

  Kind in_;
  Kind out_;
  Reference reference_;
};

inline int32_t Low(Word pair) { return static_cast<int16_t>(pair); }
inline int32_t High(Word pair) { return static_cast<int16_t>(pair >> 16); }

// WASI's and MinGW's fmaf round twice. The product is exact in a double, and a sum that is rounded
// to odd there then rounds to a float as the exact one would.
inline float FusedMultiplyAdd(float a, float b, float c) {
  const double product = double{a} * b, sum = product + c, part = sum - product;
  const double lost = (product - (sum - part)) + (c - part);
  uint64_t bits = 0;
  std::memcpy(&bits, &sum, sizeof bits);
  const bool moves = std::isfinite(sum) && lost != 0 && bits % 2 == 0;
  return static_cast<float>(moves ? std::nextafter(sum, std::copysign(HUGE_VAL, lost)) : sum);
}

inline Word MultiplyAdd(float a, float b, float c, bool is_fused) {
  return BitsOf(is_fused ? FusedMultiplyAdd(a, b, c) : a * b + c);
}

inline Word Scaled(Lane l) {
  return BitsOf(std::ldexp(l.x(), static_cast<int>(std::floor(l.y()))));
}

inline void AddFloatChecks(Checks& checks) {
  const Lanewise floats(kFloat, kFloat);
  for (const char* name : {"vf32_add", "vf32_sub", "vf32_mul", "vf32_div", "vf32_sqrt"}) {
    checks[name] = floats;
  }
  for (const char* name :
       {"vf32_less", "vf32_equal", "vf32_is_nan", "vf32_select", "vf32_zero_if", "vf32_bits"}) {
    checks[name] = Lanewise(kFloat, kInteger);
  }
  checks["vf32_min"] = checks["vf32_max"] = Lanewise(floats).allows(
      [](Lane l) { return !std::isnan(l.x()) && (l.x() != 0 || l.y() != 0); });
  checks["vf32_clamp"] =
      Lanewise(floats)
          .allows([](Lane l) { return l.y() <= l.z() && l.y() != 0 && l.z() != 0; })
          .reference([](Lane l) { return l.x() < l.y()   ? l.b
                                         : l.x() > l.z() ? l.c
                                                         : l.a; });
  const auto gives = [](Word (*reference)(Lane)) {
    return Lanewise(kFloat, kFloat).reference(reference);
  };
  checks["vf32_madd"] = gives([](Lane l) { return MultiplyAdd(l.x(), l.y(), l.z(), l.is_fused); });
  checks["vf32_nmadd"] =
      gives([](Lane l) { return MultiplyAdd(-l.x(), l.y(), l.z(), l.is_fused); });
  checks["vf32_msub"] = gives([](Lane l) { return MultiplyAdd(l.x(), l.y(), -l.z(), l.is_fused); });
  checks["vf32_abs"] = gives([](Lane l) { return BitsOf(std::abs(l.x())); });
  checks["vf32_negate"] = gives([](Lane l) { return BitsOf(-l.x()); });
  checks["vf32_flip_sign"] =
      gives([](Lane l) { return BitsOf(std::signbit(l.y()) ? -l.x() : l.x()); });

  const auto exponent = [](Lane l) { return BitsOf(static_cast<float>(l.b % 2401) / 4 - 300); };
  checks["vf32_scale"] = gives(Scaled).second(exponent);
  checks["vf32_scale_or_zero"] =
      gives([](Lane l) { return l.y() < -126 ? BitsOf(0) : Scaled(l); }).second(exponent);
  checks["vf32_fraction"] = gives([](Lane l) {
    if (std::isinf(l.x()) || l.x() == std::floor(l.x())) {
      return BitsOf(std::isinf(l.x()) ? 0.0f : -0.0f);
    }
    // Beyond −2^−25 a double would round too, and the result is the float below 1.
    const double exact =
        (l.x() < 0 ? std::min(l.x(), -0x1p-25f) : l.x()) - std::floor(double{l.x()});
    const auto nearest = static_cast<float>(exact);
    return BitsOf(nearest > exact ? std::nextafter(nearest, 0.0f) : nearest);
  });
  checks["vf32_exponent"] = gives([](Lane l) { return BitsOf(std::logb(l.x())); });
  checks["vf32_mantissa"] = gives([](Lane l) {
    if (l.x() == 0 || l.x() == INFINITY) {
      return BitsOf(1);
    }
    int power;
    const float half = std::frexp(l.x(), &power);
    return BitsOf(l.x() < 0 ? NAN : half < 0.75f ? 2 * half : half);
  });
}

inline void AddIntegerChecks(Checks& checks) {
  const Lanewise integers(kInteger, kInteger);
  for (const char* name :
       {"vi32_add",         "vi32_sub",         "vi32_mul",     "vi32_and",          "vi32_or",
        "vi32_xor",         "vi32_min",         "vi32_max",     "vi32_max_unsigned", "vi32_less",
        "vi32_equal",       "vi32_select",      "vi16_add",     "vi16_sub",          "vi16_mul",
        "vi16_halving_add", "vi16_halving_sub", "vi16_mul_q12", "vi16_abs",          "vi16_swap",
        "vi16_norm"}) {
    checks[name] = integers;
  }
  for (const char* name : {"vi32_shl", "vi32_shr", "vi32_sar", "vi32_mul_shr"}) {
    checks[name] = Lanewise(integers).last_n(31);
  }
  checks["vi16_mul_q15"] = Lanewise(integers).allows(
      [](Lane l) { return Low(l.b) != INT16_MIN && High(l.b) != INT16_MIN; });
  checks["vi16_complex_mul"] = Lanewise(integers).second([](Lane l) {
    if (l.b % 4 == 1) {
      // Its real part is one half, which makes ties.
      return 16384U | 28377U << 16;
    }
    const double angle = l.b % 256 * std::acos(-1) / 128;
    const auto q15 = [](double x) { return static_cast<Word>(std::lround(32767 * x)) & 0xFFFF; };
    return q15(std::cos(angle)) | q15(std::sin(angle)) << 16;
  });

  const auto gives = [](Word (*reference)(Lane)) {
    return Lanewise(kInteger, kInteger).reference(reference);
  };
  for (const char* name : {"vf32_zero", "vi32_zero", "vu8_zero"}) {
    checks[name] = gives([](Lane) { return 0U; });
  }
  for (const char* name : {"vf32_pin", "vi32_pin", "vsum_pin", "vf32_from_bits", "vu8_words"}) {
    checks[name] = gives([](Lane l) { return l.a; });
  }
  checks["vu8_or"] = gives([](Lane l) { return l.a | l.b; });
  checks["vu8_even_pairs"] = gives([](Lane l) { return l.a & 0x00FF00FF; });
  checks["vu8_odd_pairs"] = gives([](Lane l) { return l.a >> 8 & 0x00FF00FF; });
  checks["vsum_dot_pairs"] = gives([](Lane l) {
    return l.c + static_cast<Word>(Low(l.a) * Low(l.b)) + static_cast<Word>(High(l.a) * High(l.b));
  });
}

inline Word Cast(quern_type type, float x, bool nearest) {
  return static_cast<Word>(static_cast<int64_t>(Element(type).Cast(x, nearest)));
}

inline void AddConversionChecks(Checks& checks) {
  checks["vf32_from_i32"] = checks["vf32_from_u32"] = Lanewise(kInteger, kFloat);
  const Lanewise to_integer(kFloat, kInteger);
  for (const bool nearest : {false, true}) {
    checks[nearest ? "vf32_round_to_i32" : "vf32_truncate_to_i32"] =
        Lanewise(to_integer)
            .allows([](Lane l) { return l.x() >= -0x1p31f && l.x() < 0x1p31f; })
            .reference([=](Lane l) { return Cast(quern_type_i32, l.x(), nearest); });
  }
  for (const auto& named : std::map<std::string, quern_type>{{"u8", quern_type_u8},
                                                             {"i8", quern_type_i8},
                                                             {"u16", quern_type_u16},
                                                             {"i16", quern_type_i16},
                                                             {"u32", quern_type_u32},
                                                             {"i32", quern_type_i32}}) {
    checks["vf32_saturate_to_" + named.first] =
        Lanewise(to_integer).last_n(1).reference([type = named.second](Lane l) {
          return Cast(type, l.x(), l.n != 0);
        });
  }
  // A NaN keeps its upper bits, and becomes quiet.
  checks["vf32_to_bf16"] = Lanewise(to_integer).reference([](Lane l) {
    return std::isnan(l.x()) ? l.a >> 16 | 0x40 : Word{kBf16.Encode(l.x())};
  });
}

}  // namespace quern::test

#endif
