#pragma once

// Big numbers keep their limbs in the heap, so they need no finaliser. GMP works on copies.

#include <gmpxx.h>

#include "workloads/runtime/numbers.h"

namespace gclab::runtime {

inline constexpr mp_bitcnt_t kBigFloatBits = 256;
// GMP aborts on a number that is too large, so the runtime stops well short.
inline constexpr size_t kMaxBigBits = size_t{1} << 28;

// These throw for an infinity or a NaN.
mpz_class ToMpz(const Number& number);
mpf_class ToMpf(const Number& number);

// A small integer if it fits.
Number FromMpz(Runtime& rt, const mpz_class& value);
Number FromMpf(Runtime& rt, const mpf_class& value);

void CheckBigBits(size_t bits);
// Whether words from outside could have come from the two above.
bool WellFormed(Number::Form form, std::span<const uint64_t> words);

}  // namespace gclab::runtime
