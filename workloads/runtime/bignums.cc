#include "workloads/runtime/bignums.h"

#include <algorithm>
#include <cmath>

namespace gclab::runtime {
namespace {

static_assert(std::is_same_v<mp_limb_t, uint64_t>);

// The words are a signed count of limbs, an exponent in limbs, and then the limbs.
constexpr size_t kFirstLimb = 2;

Number Pack(Runtime& rt, Number::Form form, int size, int64_t exponent, const mp_limb_t* limbs) {
  const auto count = static_cast<size_t>(std::abs(size));
  CheckBigBits(std::max(count, static_cast<size_t>(std::abs(exponent))) * GMP_LIMB_BITS);
  auto words = rt.m.NewUnfilledVarray<uint64_t>(kFirstLimb + count);
  (*words)[0] = static_cast<uint64_t>(size);
  (*words)[1] = static_cast<uint64_t>(exponent);
  std::copy_n(limbs, count, words->data() + kFirstLimb);
  return {form, std::move(words)};
}

double Finite(double value) {
  if (!std::isfinite(value)) throw RuntimeError("an infinity or a NaN has no exact value");
  return value;
}

}  // namespace

void CheckBigBits(size_t bits) {
  if (bits > kMaxBigBits) throw RuntimeError("a big number is past the limit of 2^28 bits");
}

bool WellFormed(Number::Form form, std::span<const uint64_t> words) {
  constexpr auto kMaxLimbs = static_cast<int64_t>(kMaxBigBits / GMP_LIMB_BITS);
  if (words.size() < kFirstLimb) return false;
  const uint64_t count = words.size() - kFirstLimb;
  const auto exponent = static_cast<int64_t>(words[1]);
  return (words[0] == count || words[0] == -count) && count <= kMaxLimbs &&
         exponent >= -kMaxLimbs && exponent <= kMaxLimbs &&
         (count == 0 ? form == Number::kBigFloat && exponent == 0 : words.back() != 0);
}

mpz_class ToMpz(const Number& number) {
  switch (number.form) {
    case Number::kInteger:
      return number.integer;
    case Number::kDouble:
      return Finite(number.real);
    case Number::kBigFloat:
      return mpz_class(ToMpf(number));
    default:
      mpz_t view;
      return mpz_class(mpz_roinit_n(view, number.big->data() + kFirstLimb,
                                    static_cast<mp_size_t>((*number.big)[0])));
  }
}

mpf_class ToMpf(const Number& number) {
  if (number.form == Number::kDouble) return {Finite(number.real), kBigFloatBits};
  if (number.form != Number::kBigFloat) return {ToMpz(number), kBigFloatBits};
  const auto size = static_cast<int>((*number.big)[0]);
  const __mpf_struct view = {std::abs(size), size, static_cast<mp_exp_t>((*number.big)[1]),
                             number.big->data() + kFirstLimb};
  return mpf_class(&view, kBigFloatBits);
}

Number FromMpz(Runtime& rt, const mpz_class& value) {
  if (value.fits_slong_p()) return Number(int64_t{value.get_si()});
  return Pack(rt, Number::kBigInteger, value.get_mpz_t()->_mp_size, 0, value.get_mpz_t()->_mp_d);
}

Number FromMpf(Runtime& rt, const mpf_class& value) {
  const __mpf_struct& raw = *value.get_mpf_t();
  return Pack(rt, Number::kBigFloat, raw._mp_size, raw._mp_exp, raw._mp_d);
}

}  // namespace gclab::runtime
