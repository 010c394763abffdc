// Perl's arithmetic, except that an integer which overflows becomes a big one.

#include <cmath>

#include "workloads/runtime/bignums.h"

namespace gclab::runtime {
namespace {

template <class T>
T Basic(Op op, const T& left, const T& right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    default:
      return left / right;
  }
}

bool Exact(const Number& number) {
  return number.form != Number::kDouble || std::isfinite(number.real);
}

bool Whole(const Number& number) {
  return number.form == Number::kInteger || number.form == Number::kBigInteger;
}

// Perl also takes a double for an integer, if it is one beyond doubt.
bool Small(const Number& number) {
  constexpr double kExact = 0x1p53;
  if (number.form != Number::kDouble) return number.form == Number::kInteger;
  return std::abs(number.real) < kExact &&
         number.real == static_cast<double>(static_cast<int64_t>(number.real));
}

std::optional<Number> SmallArithmetic(Op op, int64_t left, int64_t right) {
  int64_t result = 0;
  switch (op) {
    case Op::kAdd:
      return __builtin_add_overflow(left, right, &result) ? std::nullopt
                                                          : std::optional(Number(result));
    case Op::kSubtract:
      return __builtin_sub_overflow(left, right, &result) ? std::nullopt
                                                          : std::optional(Number(result));
    case Op::kMultiply:
      return __builtin_mul_overflow(left, right, &result) ? std::nullopt
                                                          : std::optional(Number(result));
    default:
      if (right == -1) return std::nullopt;
      return left % right == 0 ? Number(left / right)
                               : Number(static_cast<double>(left) / static_cast<double>(right));
  }
}

// The result has the sign of the right operand.
Number Modulo(Runtime& rt, const Number& left, const Number& right) {
  if (left.form == Number::kInteger && right.form == Number::kInteger && right.integer > 0) {
    const int64_t remainder = left.integer % right.integer;
    return Number(remainder < 0 ? remainder + right.integer : remainder);
  }
  const mpz_class divisor = ToMpz(right);
  if (divisor == 0) throw RuntimeError("illegal modulus zero");
  mpz_class remainder;
  mpz_fdiv_r(remainder.get_mpz_t(), ToMpz(left).get_mpz_t(), divisor.get_mpz_t());
  return FromMpz(rt, remainder);
}

// On unsigned 64-bit words, as in Perl, unless an operand is too large for one.
Number Bitwise(Runtime& rt, Op op, const Number& left, const Number& right) {
  const bool shift = op == Op::kShiftLeft || op == Op::kShiftRight;
  if (op <= Op::kXor && left.form == Number::kInteger && right.form == Number::kInteger &&
      (left.integer | right.integer) >= 0) {
    return Number(op == Op::kAnd  ? left.integer & right.integer
                  : op == Op::kOr ? left.integer | right.integer
                                  : left.integer ^ right.integer);
  }
  const mpz_class word = UINT64_MAX;
  const mpz_class a = ToMpz(left);
  const mpz_class b = shift ? 0 : ToMpz(right);
  const bool narrow = abs(a) <= word && abs(b) <= word;
  mpz_class result;
  if (shift) {
    const int64_t count = right.AsInteger();
    const uint64_t distance =
        std::min<uint64_t>(count < 0 ? -static_cast<uint64_t>(count) : static_cast<uint64_t>(count),
                           narrow ? 64 : UINT64_MAX);
    const mpz_class shifted = narrow ? mpz_class(a & word) : a;
    const bool leftwards = (op == Op::kShiftLeft) == (count >= 0);
    if (leftwards) CheckBigBits(distance);
    result = leftwards ? mpz_class(shifted << distance) : mpz_class(shifted >> distance);
  } else {
    result = op == Op::kAnd   ? mpz_class(a & b)
             : op == Op::kOr  ? mpz_class(a | b)
             : op == Op::kXor ? mpz_class(a ^ b)
                              : mpz_class(~a);
  }
  return FromMpz(rt, narrow ? mpz_class(result & word) : result);
}

}  // namespace

Number Calculate(Runtime& rt, Op op, const Number& left, const Number& right) {
  if (op == Op::kModulo) return Modulo(rt, left, right);
  if (op > Op::kModulo) return Bitwise(rt, op, left, right);
  if (op == Op::kDivide && Compare(right, Number(int64_t{0})) == 0)
    throw RuntimeError("illegal division by zero");
  const Number::Form widest = std::max(left.form, right.form);
  if (Small(right) && Small(left)) {
    if (auto small = SmallArithmetic(op, left.AsInteger(), right.AsInteger()))
      return std::move(*small);
  }
  if (widest == Number::kDouble || !Exact(left) || !Exact(right))
    return Number(Basic(op, left.AsDouble(), right.AsDouble()));
  if (Whole(left) && Whole(right)) {
    const mpz_class a = ToMpz(left);
    const mpz_class b = ToMpz(right);
    if (op != Op::kDivide || a % b == 0) return FromMpz(rt, Basic(op, a, b));
  }
  return FromMpf(rt, Basic(op, ToMpf(left), ToMpf(right)));
}

std::partial_ordering Compare(const Number& left, const Number& right) {
  const Number::Form widest = std::max(left.form, right.form);
  if (widest == Number::kInteger) return left.integer <=> right.integer;
  if (widest == Number::kDouble) return left.AsDouble() <=> right.AsDouble();
  if (!Exact(left)) return left.real <=> 0.0;
  if (!Exact(right)) return 0.0 <=> right.real;
  return (Whole(left) && Whole(right) ? cmp(ToMpz(left), ToMpz(right))
                                      : cmp(ToMpf(left), ToMpf(right))) <=> 0;
}

}  // namespace gclab::runtime
