#include "workloads/runtime/operators.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

using namespace detail;

// `test` counts from Op::kEqual.
Value Verdict(Runtime& rt, int test, std::partial_ordering order, Pmc* into) {
  const std::array<int64_t, 7> results = {order == 0,
                                          order != 0,
                                          order < 0,
                                          order <= 0,
                                          order > 0,
                                          order >= 0,
                                          (order > 0) - (order < 0)};
  if (test == 6 && order == std::partial_ordering::unordered) return nullptr;
  return NewNumber(rt, Number(results[static_cast<size_t>(test)]), into);
}

// Perl's: "Az" becomes "Ba", and "zz9" becomes "aaa0".
std::optional<std::string> Successor(std::string text) {
  const auto digits = std::ranges::find_if_not(text, absl::ascii_isalpha);
  if (text.empty() || !std::all_of(digits, text.end(), absl::ascii_isdigit)) return std::nullopt;
  for (auto at = text.rbegin(); at != text.rend(); ++at) {
    const size_t carry = std::string_view("9zZ").find(*at);
    *at = carry == std::string_view::npos ? static_cast<char>(*at + 1) : "0aA"[carry];
    if (carry == std::string_view::npos) return text;
  }
  return (text.front() == '0' ? '1' : text.front()) + text;
}

std::optional<Value> Overloaded(Runtime& rt, Op op, Pmc* left, Pmc* right) {
  for (const bool swapped : {false, true}) {
    const auto operate = As<ValueType>(swapped ? right : left).operate;
    if (operate == nullptr) continue;
    Freeze(left);
    Freeze(right);
    if (auto result = operate(rt, op, swapped ? right : left, swapped ? left : right, swapped))
      return result;
  }
  return std::nullopt;
}

Value ApplySlowly(Runtime& rt, Op op, Pmc* left, Pmc* right, Pmc* into) {
  if (auto result = Overloaded(rt, op, left, right)) return std::move(*result);
  // An overloaded view runs code, which may fetch it.
  const auto target = [&] { return Overwritable(into) ? into : nullptr; };
  const int number = static_cast<int>(op);
  if (op == Op::kIncrement && HasType(left, kStringType)) {
    if (const auto next = Successor(TextOf(left).In(kUtf8)))
      return NewString(rt, Text::Trusted(*next, kWidth1), target());
  }
  if (op == Op::kIncrement || op == Op::kDecrement) {
    return Apply(rt, op == Op::kIncrement ? Op::kAdd : Op::kSubtract, left, NewInteger(rt, 1).get(),
                 target());
  }
  if (op == Op::kNot) {
    const Number negated(int64_t{!BooleanOf(rt, left)});
    return NewNumber(rt, negated, target());
  }
  if (op <= Op::kCompare || op == Op::kComplement) {
    const Number a = NumberOf(rt, left);
    const Number b = NumberOf(rt, right);
    if (op >= Op::kEqual && op <= Op::kCompare)
      return Verdict(rt, number - static_cast<int>(Op::kEqual), Compare(a, b), target());
    return NewNumber(rt, Calculate(rt, op, a, b), target());
  }
  const Value a = StringOf(rt, left);
  if (op == Op::kRepeat) {
    const int64_t times = NumberOf(rt, right).AsInteger();
    return Repeat(rt, a, static_cast<size_t>(std::max<int64_t>(times, 0)), target());
  }
  const Value b = StringOf(rt, right);
  if (op == Op::kConcatenate) return Concatenate(rt, a, b, target());
  return Verdict(rt, number - static_cast<int>(Op::kStringEqual),
                 CompareTexts(TextOf(a), TextOf(b)) <=> 0, target());
}

}  // namespace

Value detail::Apply(Runtime& rt, Op op, Pmc* left, Pmc* right, Pmc* into) {
  const bool adds = op == Op::kIncrement || (op == Op::kAdd && HasType(right, kIntegerType));
  if (int64_t sum = 0;
      adds && HasType(left, kIntegerType) &&
      !__builtin_add_overflow(static_cast<int64_t>(left->value()),
                              op == Op::kAdd ? static_cast<int64_t>(right->value()) : 1, &sum)) {
    return MakeValue(rt, kIntegerType, static_cast<uint64_t>(sum), into);
  }
  if (op == Op::kConcatenate && HasType(left, kStringType) && HasType(right, kStringType))
    return Concatenate(rt, left, right, into);
  return ApplySlowly(rt, op, left, right, into);
}

Value Operate(Runtime& rt, Op op, Arg left, Arg right) {
  const Value a = Fetch(rt, left);
  return Apply(rt, op, a.get(), Fetch(rt, right).get(), nullptr);
}

void Compute(Runtime& rt, Arg variable, Op op, Arg left, Arg right) {
  if (KindOf(variable) == Kind::kValue) throw RuntimeError("cannot assign to a read-only value");
  {
    // Other variables are read first, so that one lock is held at a time.
    const bool left_is_target = left.get() == variable.get();
    const bool right_is_target = right.get() == variable.get();
    const Value a = left_is_target ? nullptr : Borrow(rt, left);
    const Value b = right_is_target ? nullptr : Borrow(rt, right);
    const HeldAs<ScalarType> held(rt.m, variable);
    const bool wanted = left_is_target || right_is_target || HasType(variable, kScalarType);
    const Value current = wanted ? Strengthen(rt, held->fetch(rt, variable.get())) : nullptr;
    ApplyAndStore(rt, op, (left_is_target ? current : a).get(),
                  (right_is_target ? current : b).get(), current.get(),
                  [&](Pmc* result) { As<ScalarType>(variable).store(rt, variable.get(), result); });
  }
  rt.m.Poll();
}

const char* SymbolOf(Op op) {
  static constexpr std::array kSymbols = {
      "+",  "-",   "*",  "/",  "%",  "&",  "|",  "^",  "<<",  ">>", "==", "!=", "<",  "<=", ">",
      ">=", "<=>", "eq", "ne", "lt", "le", "gt", "ge", "cmp", ".",  "x",  "++", "--", "~",  "!"};
  static_assert(kSymbols.size() == static_cast<size_t>(Op::kNot) + 1);
  return kSymbols[static_cast<size_t>(op)];
}

}  // namespace gclab::runtime
