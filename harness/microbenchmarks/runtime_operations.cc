// The runtime's operations at two sizes. The time for each item shows whether they are linear.

#include <benchmark/benchmark.h>

#include "workloads/runtime/all.h"

namespace gclab::runtime {
namespace {

using benchmark::State;

template <class Body>
void AtTwoSizes(const std::string& name, Strategy strategy, Body body) {
  benchmark::RegisterBenchmark(("runtime/" + name).c_str(),
                               [=](State& state) {
                                 Heap heap({.log_events = false});
                                 heap.Attach("benchmark", [&](Mutator& m) {
                                   Runtime rt(m, strategy);
                                   body(state, rt, state.range(0));
                                 });
                               })
      ->Arg(100000)
      ->Arg(1000000)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

// `start(rt)` makes what `step(rt, it, index)` then works on.
template <class Start, class Step>
void Growing(const std::string& name, Strategy strategy, Start start, Step step) {
  AtTwoSizes(name, strategy, [=](State& state, Runtime& rt, int64_t size) {
    for ([[maybe_unused]] auto turn : state) {
      const Value subject = start(rt, size);
      for (int64_t index = 0; index < size; ++index) step(rt, subject, index);
    }
    state.SetItemsProcessed(state.iterations() * size);
  });
}

bool RegisterRuntimeBenchmarks() {
  for (const auto& [name, strategy] : {std::pair("immutable", Strategy::kImmutable),
                                       {"inplace", Strategy::kInPlace},
                                       {"vtable", Strategy::kVtable}}) {
    const auto scalar = [](Runtime& rt, int64_t) { return NewScalar(rt, NewInteger(rt, 0)); };
    Growing(std::string("increment/") + name, strategy, scalar,
            [](Runtime& rt, Arg count, int64_t) { Update(rt, count, Op::kIncrement); });
    Growing(std::string("append/") + name, strategy, scalar, [](Runtime& rt, Arg text, int64_t) {
      Update(rt, text, Op::kConcatenate, NewString(rt, "abc"));
    });
  }
  Growing(
      "push", Strategy::kVtable, [](Runtime& rt, int64_t) { return NewArray(rt); },
      [](Runtime& rt, Arg array, int64_t index) { Push(rt, array, NewInteger(rt, index)); });
  Growing(
      "hash_store", Strategy::kVtable, [](Runtime& rt, int64_t) { return NewHash(rt); },
      [](Runtime& rt, Arg hash, int64_t index) {
        Store(rt, hash, std::to_string(index), NewInteger(rt, index));
      });
  Growing(
      "substring", Strategy::kVtable,
      [](Runtime& rt, int64_t size) {
        return Repeat(rt, NewString(rt, "aé東"), static_cast<size_t>(size));
      },
      [](Runtime& rt, Arg text, int64_t index) {
        Substring(rt, text, 3 * static_cast<size_t>(index), 2);
      });
  AtTwoSizes("copy_array", Strategy::kVtable, [](State& state, Runtime& rt, int64_t size) {
    const Value array = NewArray(rt);
    Resize(rt, array, static_cast<size_t>(size));
    for ([[maybe_unused]] auto turn : state) CopyArray(rt, array);
  });
  AtTwoSizes("copy_php_array", Strategy::kVtable, [](State& state, Runtime& rt, int64_t size) {
    const php::Scope names(rt);
    for (int64_t index = 0; index < size; ++index) names["a"][index].Set(index);
    for ([[maybe_unused]] auto turn : state) names["b"].Assign(names["a"]);
  });
  return true;
}

const bool kRuntimeBenchmarksRegistered = RegisterRuntimeBenchmarks();

}  // namespace
}  // namespace gclab::runtime
