#pragma once

#include "workloads/runtime/values.h"

namespace gclab::runtime {

// `left op right`, as a value. Comparisons give 1 or 0, and Op::kCompare undef for a NaN.
Value Operate(Runtime& rt, Op op, Arg left, Arg right = nullptr);
// `variable = left op right`. The variable may be either operand, and then the whole is atomic.
void Compute(Runtime& rt, Arg variable, Op op, Arg left, Arg right = nullptr);
// `variable op= right`.
inline void Update(Runtime& rt, Arg variable, Op op, Arg right = nullptr) {
  Compute(rt, variable, op, variable, right);
}

// "+", "cmp": what a package's overloads are named after.
const char* SymbolOf(Op op);

namespace detail {

// On values. It may write the result over `into`, which may be an operand.
Value Apply(Runtime& rt, Op op, Pmc* left, Pmc* right, Pmc* into);

// Stores `left op right` in a slot that holds `current`, through `store(Pmc*)`.
template <class Store>
void ApplyAndStore(Runtime& rt, Op op, Pmc* left, Pmc* right, Pmc* current, Store store) {
  Pmc* into = Overwritable(current) ? current : nullptr;
  const Value result = Apply(rt, op, left, right, into);
  if (into == nullptr || result.get() != into) store(result.get());
}

}  // namespace detail
}  // namespace gclab::runtime
