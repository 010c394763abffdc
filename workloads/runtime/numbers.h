#pragma once

#include <bit>

#include "workloads/runtime/ownership.h"

namespace gclab::runtime {

// The first two keep their number in the PMC, and have no body.
extern const ValueType kIntegerType;
extern const ValueType kDoubleType;
extern const ValueType kBigIntegerType;
extern const ValueType kBigFloatType;

// The number view of a value. It lives on the stack.
struct Number {
  // From the narrowest.
  enum Form : uint8_t { kInteger, kDouble, kBigInteger, kBigFloat };

  explicit Number(int64_t value) : form(kInteger), integer(value) {}
  explicit Number(double value) : form(kDouble), real(value) {}
  Number(Form big_form, Local<Varray<uint64_t>> words) : form(big_form), big(std::move(words)) {}

  // Truncates, and stops at the ends of the range.
  int64_t AsInteger() const;
  double AsDouble() const;
  // As Perl prints it.
  std::string Text() const;

  Form form;
  int64_t integer = 0;
  double real = 0;
  Local<Varray<uint64_t>> big;
};

// What Perl makes of the text: its leading number, or zero. A whole number keeps every digit.
Number ParseNumber(Runtime& rt, std::string_view text);

inline Value NewInteger(Runtime& rt, int64_t value) {
  return MakeValue(rt, kIntegerType, static_cast<uint64_t>(value));
}
inline Value NewDouble(Runtime& rt, double value) {
  return MakeValue(rt, kDoubleType, std::bit_cast<uint64_t>(value));
}
// With 256 bits. Throws unless the text is a decimal number.
Value NewBigFloat(Runtime& rt, const std::string& text);
Value NewNumber(Runtime& rt, const Number& number, Pmc* into = nullptr);

// From Op::kAdd to Op::kShiftRight, and Op::kComplement.
Number Calculate(Runtime& rt, Op op, const Number& left, const Number& right);
std::partial_ordering Compare(const Number& left, const Number& right);

}  // namespace gclab::runtime
