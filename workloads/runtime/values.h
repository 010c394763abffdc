#pragma once

// Scalar variables, references, and what any value can be asked. Wherever a value is wanted, a
// scalar variable may be given, and is fetched.

#include "workloads/runtime/numbers.h"
#include "workloads/runtime/ownership.h"

namespace gclab::runtime {

extern const ScalarType kScalarType;
extern const ValueType kReferenceType;
extern const ValueType kWeakType;

Value NewScalar(Runtime& rt, Arg value = nullptr);
// The value as it is now, which nothing will change. A weak reference comes out strong.
Value Fetch(Runtime& rt, Arg scalar);
// Throws for an array, a hash or the like on either side, or a value as the target.
void Assign(Runtime& rt, Arg variable, Arg value);

// To anything but a value.
Value NewReference(Runtime& rt, Arg target);
Value Dereference(Runtime& rt, Arg reference, Kind wanted);
// The variable's reference no longer keeps its target, and becomes undef when that dies.
void Weaken(Runtime& rt, Arg variable);

bool Defined(Runtime& rt, Arg scalar);
unsigned RepresentationsOf(Runtime& rt, Arg scalar);
Number ToNumber(Runtime& rt, Arg scalar);
// Truncates, and stops at the ends of the range.
int64_t ToInteger(Runtime& rt, Arg scalar);
double ToDouble(Runtime& rt, Arg scalar);
Value ToString(Runtime& rt, Arg scalar);
std::string ToUtf8(Runtime& rt, Arg scalar);
bool ToBoolean(Runtime& rt, Arg scalar);
Value PackageOf(Runtime& rt, Arg scalar);

// For the types of variables and containers.
namespace detail {

Value StrengthenSlowly(Runtime& rt, Pmc* stored);
Value BorrowSlowly(Runtime& rt, Pmc* variable);

// What a slot holds, as a program may see it.
inline Value Strengthen(Runtime& rt, Value stored) {
  if (HasType(stored, kWeakType) || HasType(stored, kUndefType)) [[unlikely]]
    return StrengthenSlowly(rt, stored.get());
  return stored;
}

// Like Fetch, but the next assignment to the variable may overwrite the result.
inline Value Borrow(Runtime& rt, Arg scalar) {
  if (!scalar) return nullptr;
  if (!scalar->shared()) {
    if (HasType(scalar, kScalarType)) return Strengthen(rt, rt.m.Hold(scalar->body<Pmc>()));
    if (KindOf(scalar) == Kind::kValue) return rt.m.Hold(scalar);
  }
  return BorrowSlowly(rt, scalar.get());
}

inline Value Frozen(Runtime& rt, Value stored) {
  Freeze(stored);
  return Strengthen(rt, std::move(stored));
}

// The views of a value, which is not a variable.
Number NumberOf(Runtime& rt, Pmc* value);
Value StringOf(Runtime& rt, Pmc* value);
bool BooleanOf(Runtime& rt, Pmc* value);

}  // namespace detail
}  // namespace gclab::runtime
