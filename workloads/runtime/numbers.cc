// The number types, and their conversions to and from text.

#include "workloads/runtime/numbers.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "workloads/runtime/bignums.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

constexpr std::array kNumberTypes = {&kIntegerType, &kDoubleType, &kBigIntegerType, &kBigFloatType};

template <Number::Form kForm>
Number View(Runtime& rt, Pmc* self) {
  if (kForm == Number::kInteger) return Number(static_cast<int64_t>(self->value()));
  if (kForm == Number::kDouble) return Number(std::bit_cast<double>(self->value()));
  return {kForm, rt.m.Hold(self->body<Varray<uint64_t>>())};
}

void WriteNumber(Runtime& /*rt*/, Pmc* self, Writer& out) {
  if (!self->has_body()) return out.Word(self->value());
  const std::span<uint64_t> words = self->body<Varray<uint64_t>>()->elements();
  out.Word(words.size());
  for (const uint64_t word : words) out.Word(word);
}

template <Number::Form kForm>
void ReadNumber(Runtime& rt, Pmc* blank, Reader& in) {
  const PmcVtable& vtable = kNumberTypes[kForm]->type.pmc;
  if (kForm <= Number::kDouble) return rt.m.Become(blank, vtable, in.Word());
  const auto words = rt.m.NewVarray<uint64_t>(in.Count());
  for (uint64_t& word : words->elements()) word = in.Word();
  if (!WellFormed(kForm, words->elements())) in.Fail("a big number is malformed");
  rt.m.Become(blank, vtable, words.get());
}

template <Number::Form kForm>
constexpr ValueType NumberType(const char* name) {
  return {
      .type = {{name}, IdFor(Kind::kValue, 1 + kForm), WriteNumber, ReadNumber<kForm>},
      .representations = [](Pmc*) { return 1U << kForm; },
      .number = View<kForm>,
      .string = [](Runtime& rt, Pmc* self) { return NewString(rt, View<kForm>(rt, self).Text()); },
      .boolean = [](Runtime& rt,
                    Pmc* self) { return Compare(View<kForm>(rt, self), Number(int64_t{0})) != 0; },
      .simple = true,
      .assign = kForm <= Number::kDouble ? AssignSimple : nullptr};
}

size_t SkipDigits(std::string_view text, size_t at) {
  while (at < text.size() && absl::ascii_isdigit(static_cast<unsigned char>(text[at]))) ++at;
  return at;
}

}  // namespace

constinit const ValueType kIntegerType = NumberType<Number::kInteger>("Integer");
constinit const ValueType kDoubleType = NumberType<Number::kDouble>("Double");
constinit const ValueType kBigIntegerType = NumberType<Number::kBigInteger>("BigInteger");
constinit const ValueType kBigFloatType = NumberType<Number::kBigFloat>("BigFloat");

const bool kNumberTypesAdded =
    std::ranges::all_of(kNumberTypes, [](const ValueType* type) { return AddType(type->type); });

int64_t Number::AsInteger() const {
  if (form == kInteger) return integer;
  constexpr double kPastLargest = 0x1p63;
  if (form == kBigFloat) {
    if (const mpf_class value = ToMpf(*this); value.fits_slong_p()) return value.get_si();
  }
  const double value = AsDouble();
  if (std::isnan(value)) return 0;
  return value >= kPastLargest    ? INT64_MAX
         : value <= -kPastLargest ? INT64_MIN
                                  : static_cast<int64_t>(value);
}

double Number::AsDouble() const {
  if (form <= kDouble) return form == kDouble ? real : static_cast<double>(integer);
  // GMP truncates, so what it leaves out is added, which rounds.
  const auto truncated = [](const mpf_class& value) {
    long exponent = 0;
    const double fraction = mpf_get_d_2exp(&exponent, value.get_mpf_t());
    return std::scalbln(fraction, exponent);
  };
  const mpf_class value = ToMpf(*this);
  const double most = truncated(value);
  return std::isfinite(most) ? most + truncated(value - most) : most;
}

std::string Number::Text() const {
  if (form == kInteger) return std::to_string(integer);
  if (form == kBigInteger) return ToMpz(*this).get_str();
  if (form == kBigFloat) {
    std::array<char, 128> digits{};
    gmp_snprintf(digits.data(), digits.size(), "%.70Fg", ToMpf(*this).get_mpf_t());
    return digits.data();
  }
  if (!std::isfinite(real)) return std::isnan(real) ? "NaN" : real > 0 ? "Inf" : "-Inf";
  return real == 0 ? "0" : absl::StrFormat("%.15g", real);
}

Number ParseNumber(Runtime& rt, std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n\r\f\v"), text.size()));
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const absl::string_view word(text.data(), text.size());
  if (absl::StartsWithIgnoreCase(word, "inf")) return Number(negative ? -HUGE_VAL : HUGE_VAL);
  if (absl::StartsWithIgnoreCase(word, "nan")) return Number(std::nan(""));
  const size_t whole = SkipDigits(text, 0);
  size_t end = text.substr(whole).starts_with('.') ? SkipDigits(text, whole + 1) : whole;
  if (whole == 0 && end <= 1) return Number(int64_t{0});
  if (end < text.size() && (text[end] == 'e' || text[end] == 'E')) {
    const size_t digits = end + (text.find_first_of("+-", end) == end + 1 ? 2 : 1);
    if (SkipDigits(text, digits) > digits) end = SkipDigits(text, digits);
  }
  if (double real = 0; end != whole && absl::SimpleAtod(word.substr(0, end), &real))
    return Number(negative ? -real : real);
  if (int64_t integer = 0;
      std::from_chars(text.begin(), text.begin() + whole, integer).ec == std::errc()) {
    return Number(negative ? -integer : integer);
  }
  return FromMpz(rt, mpz_class(std::string(text.substr(0, whole)), 10) * (negative ? -1 : 1));
}

Value NewBigFloat(Runtime& rt, const std::string& text) {
  constexpr size_t kMaxExponentLength = 9;
  mpf_class value(0, kBigFloatBits);
  const size_t exponent = std::min(text.find_first_of("eE@"), text.size());
  if (text.size() - exponent > kMaxExponentLength || value.set_str(text, 10) != 0) {
    throw RuntimeError("'" + text +
                       "' is not a decimal number with an exponent of up to seven digits");
  }
  return NewNumber(rt, FromMpf(rt, value));
}

Value NewNumber(Runtime& rt, const Number& number, Pmc* into) {
  const ValueType& type = *kNumberTypes[number.form];
  if (number.big) return MakeValue(rt, type, number.big, 0, into);
  return MakeValue(rt, type,
                   number.form == Number::kInteger ? static_cast<uint64_t>(number.integer)
                                                   : std::bit_cast<uint64_t>(number.real),
                   into);
}

}  // namespace gclab::runtime
