#pragma once

// The three value strategies. A value changes in place only while it is the private copy of one
// variable or element. Fetching it, or sharing it between threads, ends that for good.

#include "workloads/runtime/runtime.h"

namespace gclab::runtime {

// In a value's flags. The other bits are its type's.
inline constexpr uint64_t kPrivate = uint64_t{1} << 63;

inline bool Overwritable(Arg value) {
  return value && !value->shared() && (value->flags() & kPrivate) != 0;
}

inline void Freeze(Arg value) {
  if (Overwritable(value)) value->flags() &= ~kPrivate;
}

// These make a simple value: `into` if that is given, which must be Overwritable, or else a new
// one.
inline Value MakeValue(Runtime& rt, const ValueType& type, uint64_t word, Pmc* into = nullptr) {
  if (into == nullptr) return rt.m.NewPmc(type.type.pmc, word);
  if (HasType(into, type)) {
    into->set_value(word);
  } else {
    rt.m.Become(into, type.type.pmc, word);
    into->flags() = kPrivate;
  }
  return rt.m.Hold(into);
}

template <class Body>
Value MakeValue(Runtime& rt, const ValueType& type, const Local<Body>& body, uint64_t flags,
                Pmc* into = nullptr) {
  if (into == nullptr || rt.strategy() != Strategy::kInPlace) {
    Value value = rt.m.NewPmc(type.type.pmc, body);
    value->flags() = flags;
    return value;
  }
  if (!HasType(into, type) || into->body() != body.get())
    rt.m.Become(into, type.type.pmc, body.get());
  into->flags() = flags | kPrivate;
  return rt.m.Hold(into);
}

// The assign slot of a simple type.
void AssignSimple(Runtime& rt, Pmc* target, Pmc* source);

// Assigns a value to a slot that holds `current`. Calls `replace(Pmc*)` unless that is overwritten.
template <class Replace>
void Put(Runtime& rt, Pmc* current, Pmc* value, Replace replace) {
  if (value == current) return;
  const ValueType& type = As<ValueType>(value);
  const auto assign = value == nullptr || rt.strategy() == Strategy::kImmutable ? nullptr
                      : rt.strategy() == Strategy::kVtable                      ? type.assign
                      : type.simple                                             ? AssignSimple
                                                                                : nullptr;
  if (assign == nullptr) {
    Freeze(value);
    replace(value);
  } else if (Overwritable(current)) {
    assign(rt, current, value);
  } else {
    const Value copy = rt.m.NewPmc(type.type.pmc);
    assign(rt, copy.get(), value);
    copy->flags() |= kPrivate;
    replace(copy.get());
  }
}

// The same where null means that there is no element, so undef needs a PMC.
template <class Replace>
void PutElement(Runtime& rt, Pmc* current, Pmc* value, Replace replace) {
  if (value != nullptr) return Put(rt, current, value, replace);
  replace(rt.m.NewPmc(kUndefType.type.pmc).get());
}

}  // namespace gclab::runtime
