// clang-format off
// A probe for each name in src/simd, in the macros of probes.h, which includes this file twice. The
// tests' generator refuses a name that is missing here, and a probe with no check fails.

// Memory.
CALL(PUT_F, vf32_load, in)
CALL(PUT_F, vf32_load_n, in, n)
STORE(vf32_store, out, F(0))
STORE(vf32_store_n, out, F(0), n)
CALL(PUT_I, vi32_load, in)
CALL(PUT_I, vi32_load_n, in, n)
STORE(vi32_store, out, I(0))
STORE(vi32_store_n, out, I(0), n)
CALL(PUT_I, vi32_load_u8, in)
CALL(PUT_I, vi32_load_u8_n, in, n)
STORE(vi32_store_u8, out, I(0))
STORE(vi32_store_u8_n, out, I(0), n)
CALL(PUT_I, vi32_load_i8, in)
CALL(PUT_I, vi32_load_i8_n, in, n)
STORE(vi32_store_i8, out, I(0))
STORE(vi32_store_i8_n, out, I(0), n)
STORE(vi32_store_i8_pair, out, I(0), I(1))
CALL(PUT_I, vi32_load_u16, in)
CALL(PUT_I, vi32_load_u16_n, in, n)
STORE(vi32_store_u16, out, I(0))
STORE(vi32_store_u16_n, out, I(0), n)
CALL(PUT_I, vi32_load_i16, in)
CALL(PUT_I, vi32_load_i16_n, in, n)
STORE(vi32_store_i16, out, I(0))
STORE(vi32_store_i16_n, out, I(0), n)
CALL(PUT_F, vf32_load_f16, in)
CALL(PUT_F, vf32_load_f16_n, in, n)
STORE(vf32_store_f16, out, F(0))
STORE(vf32_store_f16_n, out, F(0), n)
CALL(PUT_F, vf32_load_bf16, in)
CALL(PUT_F, vf32_load_bf16_n, in, n)
CALL(PUT_I, vi32_gather, IN(uint32_t, 1), vi32_and(I(0), vi32_splat(31)))

// Floats.
PROBE(vf32_zero, PUT_F(0, vf32_zero()))
CALL(PUT_F, vf32_splat, *IN(float, 0))
CALL(PUT_F, vf32_sqrt, F(0))
CALL(PUT_F, vf32_abs, F(0))
CALL(PUT_F, vf32_negate, F(0))
CALL(PUT_F, vf32_pin, F(0))
CALL(PUT_F, vf32_add, F(0), F(1))
CALL(PUT_F, vf32_sub, F(0), F(1))
CALL(PUT_F, vf32_mul, F(0), F(1))
CALL(PUT_F, vf32_div, F(0), F(1))
CALL(PUT_F, vf32_min, F(0), F(1))
CALL(PUT_F, vf32_max, F(0), F(1))
CALL(PUT_F, vf32_flip_sign, F(0), F(1))
CALL(PUT_F, vf32_madd, F(0), F(1), F(2))
CALL(PUT_F, vf32_nmadd, F(0), F(1), F(2))
CALL(PUT_F, vf32_msub, F(0), F(1), F(2))
CALL(PUT_F, vf32_clamp, F(0), F(1), F(2))
CALL(PUT_MASK, vf32_less, F(0), F(1))
CALL(PUT_MASK, vf32_equal, F(0), F(1))
CALL(PUT_MASK, vf32_is_nan, F(0))
CALL(PUT_F, vf32_select, vf32_less(F(0), F(1)), F(1), F(2))
CALL(PUT_F, vf32_zero_if, vf32_less(F(0), F(1)), F(2))
CALL(PUT_FLOAT, vf32_sum, F(0))

// Integers.
PROBE(vi32_zero, PUT_I(0, vi32_zero()))
CALL(PUT_I, vi32_splat, *IN(uint32_t, 0))
CALL(PUT_I, vi32_pin, I(0))
CALL(PUT_I, vi32_add, I(0), I(1))
CALL(PUT_I, vi32_sub, I(0), I(1))
CALL(PUT_I, vi32_mul, I(0), I(1))
CALL(PUT_I, vi32_and, I(0), I(1))
CALL(PUT_I, vi32_or, I(0), I(1))
CALL(PUT_I, vi32_xor, I(0), I(1))
CALL(PUT_I, vi32_min, I(0), I(1))
CALL(PUT_I, vi32_max, I(0), I(1))
CALL(PUT_I, vi32_max_unsigned, I(0), I(1))
CALL(PUT_I, vi32_shl, I(0), (int)n)
CALL(PUT_I, vi32_shr, I(0), (int)n)
CALL(PUT_I, vi32_sar, I(0), (int)n)
CALL(PUT_I, vi32_sar_each, I(0), I(1))
CALL(PUT_I, vi32_mul_q31, I(0), I(1))
CALL(PUT_MASK, vi32_less, I(0), I(1))
CALL(PUT_MASK, vi32_equal, I(0), I(1))
CALL(PUT_I, vi32_select, vi32_less(I(0), I(1)), I(1), I(2))

// Conversions.
CALL(PUT_I, vf32_bits, F(0))
CALL(PUT_I, vf32_truncate_to_i32, F(0))
CALL(PUT_I, vf32_round_to_i32, F(0))
CALL(PUT_I, vf32_to_bf16, F(0))
CALL(PUT_F, vf32_from_bits, I(0))
CALL(PUT_F, vf32_from_i32, I(0))
CALL(PUT_F, vf32_from_u32, I(0))
CALL(PUT_I, vf32_saturate_to_u8, F(0), n != 0)
CALL(PUT_I, vf32_saturate_to_i8, F(0), n != 0)
CALL(PUT_I, vf32_saturate_to_u16, F(0), n != 0)
CALL(PUT_I, vf32_saturate_to_i16, F(0), n != 0)
CALL(PUT_I, vf32_saturate_to_u32, F(0), n != 0)
CALL(PUT_I, vf32_saturate_to_i32, F(0), n != 0)

// Lane order.
CALL(PUT_F, vf32_reverse, F(0))
FILL(PUT_F, vf32, 2, vf32_zip, F(0), F(1), v)
FILL(PUT_F, vf32, 2, vf32_unzip, F(0), F(1), v)
CHANGE(PUT_F, F, vf32, SIMD_LANES, vf32_transpose, v)
FILL(PUT_F, vf32, SIMD_LANES, vf32_load_transposed, in, SIMD_LANES, v)
FILL(PUT_F, vf32, 2, vf32_zip_parts, F(0), F(1), v)
FILL(PUT_F, vf32, 2, vf32_unzip_parts, F(0), F(1), v)

// math.h.
MAP(vf32_exp)
MAP(vf32_log)
MAP(vf32_sigmoid)
MAP(vf32_tanh)
MAP(vf32_erf)
MAP(vf32_silu)
CHANGE(PUT_F, F, vf32, 4, vf32_silu_each, v, 4)
MAP(vf32_gelu)
CHANGE(PUT_F, F, vf32, 4, vf32_gelu_each, v, 4)
MAP(vf32_gelu_tanh)
CHANGE(PUT_F, F, vf32, 4, vf32_gelu_tanh_each, v, 4)
MAP(vf32_hardswish)
CALL(PUT_FLOAT, vf32_largest, F(0))

#if SIMD_HAS_LANE_MULTIPLY
PROBE(vf32_madd_lane,
      PUT_F(0, vf32_madd_lane(F(0), F(1), 0, F(2))); PUT_F(1, vf32_madd_lane(F(0), F(1), 1, F(2)));
      PUT_F(2, vf32_madd_lane(F(0), F(1), 2, F(2))); PUT_F(3, vf32_madd_lane(F(0), F(1), 3, F(2))))
PROBE(vi32_madd_lane, const vi32x2 both = vi32x2_load(IN(uint32_t, 1));
      PUT_I(0, vi32_madd_lane(I(0), both, 0, I(2))); PUT_I(1, vi32_madd_lane(I(0), both, 1, I(2))))
PROBE(vi32x2_load, PUT_I(0, vi32_madd_lane(vi32_splat(1), vi32x2_load(in), 1, vi32_zero())))
#endif

#if SIMD_HAS_FLOAT_EXPONENTS
CALL(PUT_F, vf32_scale, F(0), F(1))
CALL(PUT_F, vf32_scale_or_zero, F(0), F(1))
CALL(PUT_F, vf32_fraction, F(0))
CALL(PUT_F, vf32_exponent, F(0))
CALL(PUT_F, vf32_mantissa, F(0))
#endif

#if SIMD_HAS_REGISTER_LOOK_UP
CALL(PUT_F, vf32_look_up32, IN(float, 1), I(0))
CHANGE(PUT_F, F, vf32, 4, vf32_tanh_each, v, 4)
#endif

#if SIMD_HAS_PAIRS
CALL(PUT_I, vi16_load, in)
STORE(vi16_store, out, I(0))
CALL(PUT_I, vi16_add, I(0), I(1))
CALL(PUT_I, vi16_sub, I(0), I(1))
CALL(PUT_I, vi16_mul, I(0), I(1))
CALL(PUT_I, vi16_halving_add, I(0), I(1))
CALL(PUT_I, vi16_halving_sub, I(0), I(1))
CALL(PUT_I, vi16_mul_q12, I(0), I(1))
CALL(PUT_I, vi16_mul_q15, I(0), I(1))
CALL(PUT_I, vi16_abs, I(0))
CALL(PUT_I, vi16_swap, I(0))
CALL(PUT_I, vi16_norm, I(0))
CALL(PUT_I, vi16_complex_mul, I(0), complex_factor(IN(int16_t, 1), 0),
     complex_factor(IN(int16_t, 1), 1))
CALL(PUT_I, vi32_mul_shr, I(0), I(1), (int)n)
CALL(PUT_I, vi32_look_up32, IN(uint32_t, 1), vi32_and(I(0), vi32_splat(31)))
#if SIMD_LANES > 4
CHANGE(PUT_I, I, vi32, 4, vi32_deal_quads, v)
#endif
#endif

#if SIMD_HAS_BYTES
CALL(PUT_B, vu8_load, in)
CALL(PUT_B, vu8_load_n, in, n)
STORE(vu8_store, out, B(0))
STORE(vu8_store_n, out, B(0), n)
PROBE(vu8_quarter, EACH(i, 4) PUT_I(i, vu8_quarter(B(0), (int)i)))
CALL(PUT_B, vu8_from_i32, I(0), I(1), I(2), I(3))
CALL(PUT_B, vu8_from_f32, F(0), F(1), F(2), F(3))
CALL(PUT_B, vi8_splat, *IN(int8_t, 0))
CALL(PUT_B, vi8_min, B(0), B(1))
CALL(PUT_B, vi8_max, B(0), B(1))
PROBE(vi8_quarter, EACH(i, 4) PUT_I(i, vi8_quarter(B(0), (int)i)))
CALL(PUT_B, vi8_from_i32, I(0), I(1), I(2), I(3))
CALL(PUT_B, vi8_from_f32, F(0), F(1), F(2), F(3), *IN(int8_t, 4))
#endif

#if SIMD_HAS_BYTE_SHUFFLES
PROBE(vu8_zero, PUT_B(0, vu8_zero()))
CALL(PUT_B, vu8_or, B(0), B(1))
CALL(PUT_I, vu8_words, B(0))
PROBE(vu8_load_table, const vu8_table table = vu8_load_table(in); PUT_B(0, vu8_look_up(&table, vi8_splat((int8_t)n))))
PROBE(vu8_look_up, const vu8_table table = vu8_load_table(IN(uint8_t, 1)); PUT_B(0, vu8_look_up(&table, B(0))))
CALL(PUT_B, vu8_splat_part, in)
PROBE(vu8_gather_parts, PARTS(const uint8_t, in); PUT_B(0, vu8_gather_parts(rows, n)))
PROBE(vu8_scatter_parts, PARTS(uint8_t, out); vu8_scatter_parts(rows, n, B(0)))
CALL(PUT_B, vu8_load_parts, in, n)
STORE(vu8_store_parts, out, n, B(0))
CALL(PUT_B, vu8_shuffle, B(0), B(1))
CHANGE(PUT_B, B, vu8, 4, vu8_transpose_words, v)
#endif

#if SIMD_HAS_NARROW_LANES
CALL(PUT_I, vi16_load_i8_n, in, n)
CALL(PUT_I, vi8_load_zipped_n, in, (const int8_t*)in + n, n)
FILL(PUT_I, vi32, 2, vi16_zip_parts, I(0), I(1), v)
CALL(PUT_I, vi16_narrow_parts, I(0), I(1))
CALL(PUT_I, vi8_narrow, I(0), I(1))
CALL(PUT_I, vi16_saturating_add, I(0), I(1))
PROBE(vi8_narrow_half, vi8_store_half(out, vi8_narrow_half(I(0)));
      vi8_store_half((int8_t*)out + 2 * SIMD_LANES, vi8_narrow_half(I(1))))
STORE(vi8_store_half, out, I(0))
STORE(vi8_store_halves, (int8_t*)out + 2 * SIMD_LANES, out, I(0))
#endif

#if SIMD_HAS_INTERLEAVED_MEMORY
// n is 10 times the channels, plus the size.
PROBE(vu8_load_interleaved, vu8 v[4] = {0}; vu8_load_interleaved(in, (int)n / 10, (int)n % 10, v);
      EACH(i, n / 10) PUT_B(i, v[i]))
PROBE(vu8_store_interleaved, vu8 v[4] = {0}; EACH(i, n / 10) v[i] = B(i);
      vu8_store_interleaved(out, (int)n / 10, (int)n % 10, v))
#endif

#if SIMD_HAS_DOT_PAIRS
CALL(PUT_I, vu8_even_pairs, B(0))
CALL(PUT_I, vu8_odd_pairs, B(0))
FILL(PUT_B, vu8, 2, vu8_zip_parts, B(0), B(1), v)
CALL(PUT_B, vu8_narrow_parts, I(0), I(1))
CALL(PUT_I, vi16_dot_byte_pairs, B(0), I(1))
PROBE(vi32_any_above, PUT_I(0, vi32_splat(vi32_any_above(I(0), I(1)))))
FILL(PUT_I, vi32, 4, vu8_pair, B(0), B(1), v)
CALL(PUT_B, vu8_from_paired_order, I(0), I(1), I(2), I(3))
CHANGE(PUT_I, I, vi32, 4, vi32_order_quad, v)
PROBE(vsum_dot_pairs, PUT_I(0, (vi32)vsum_dot_pairs((vsum)I(2), I(0), I(1))))
PROBE(vsum_pin, PUT_I(0, (vi32)vsum_pin((vsum)I(0))))
CALL(PUT_I, vi16_load_i8, in)
#endif

#if SIMD_HAS_BLOCKS
// The weights come signed, so a form that stores them with an offset gives that back.
#define INPUTS IN(int8_t, 1)
PROBE(vi32_dot_bytes, const vi32 offset = vi32_splat(SIMD_WEIGHT_OFFSET * 0x01010101U);
      PUT_I(0, vi32_sub(vi32_dot_bytes(I(0), vi32_xor(simd_load_words(INPUTS + 16), offset), INPUTS, 2),
                        vi32_dot_bytes(vi32_zero(), offset, INPUTS, 2))))
// n times the same quads, from a seed whose parts are words 4 and 5 of the inputs.
#define DOT vdot dot = vdot_start(simd_dot_seed(IN(int32_t, 1)[4], IN(int32_t, 1)[5])); \
            EACH(i, n) dot = vdot_add(dot, I(0), INPUTS, 1)
PROBE(vdot_start, DOT; PUT_I(0, vdot_total(dot)))
PROBE(vdot_add, DOT; PUT_I(0, vdot_total(dot)))
PROBE(vdot_total, DOT; PUT_I(0, vdot_total(dot)))
PROBE(vdot_scale, DOT; PUT_I(0, vdot_scale(vi32_splat(7), dot, vdot_load_scales(INPUTS + 24))))
PROBE(vdot_load_scales, DOT; PUT_I(0, vdot_scale(vi32_splat(7), dot, vdot_load_scales(INPUTS + 24))))
#undef DOT
#undef INPUTS
#endif

#if SIMD_HAS_DOT_BYTE_PAIRS
CALL(PUT_I, vsum_dot_byte_pairs, I(2), I(0), I(1))
CALL(PUT_I, vsum_dot_high_byte_pairs, I(2), I(0), I(1))
#endif

#if SIMD_HAS_DOT_QUADS
// a's bytes come signed, so an unsigned form gets 128 more, and then gives that back.
PROBE(vsum_dot_quads, const vi32 offset = vi32_splat(SIMD_HAS_UNSIGNED_QUADS ? 0x80808080 : 0);
      PUT_I(0, vi32_sub((vi32)vsum_dot_quads((vsum)I(2), vi32_xor(I(0), offset), I(1)),
                        (vi32)vsum_dot_quads((vsum)vi32_zero(), offset, I(1)))))
#if SIMD_HAS_LANE_MULTIPLY
PROBE(vsum_dot_quads_lane, PUT_I(0, vsum_dot_quads_lane(I(2), I(0), 2, I(1))))
#endif
#endif

#if SIMD_HAS_DOT_OCTS
CALL(PUT_I, vsum_dot_octs, I(2), I(0), I(1))
CALL(PUT_I, vi32_low_halves, I(0), I(1))
CALL(PUT_I, vi32_high_halves, I(0), I(1))
#endif
