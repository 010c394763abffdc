#include "harness/checking/check.h"

#include <array>

#include "harness/checking/interpreter.h"
#include "harness/validation/shrink.h"

namespace gclab {

std::optional<CheckFailure> Check(const Program& program) {
  // By Symptom.
  static constexpr std::array kSymptoms = {"lost",      "moved",        "weak-reference",
                                           "finaliser", "garbage-kept", "error"};
  constexpr Nanos kPatience = 10 * kSecond;
  const Isolated end =
      Isolate([&](Lifeline& lifeline) { Interpret(program, lifeline); }, kPatience);
  if (end.clean()) return std::nullopt;
  if (end.code)
    return CheckFailure{kSymptoms.at(static_cast<size_t>(*end.code)), end.texts[0], program};
  return CheckFailure{end.hung ? "hang" : "crash", "the program " + end.death, program};
}

CheckFailure Minimise(CheckFailure failure, uint64_t seed) {
  const Nanos deadline = Now() + 20 * kSecond;
  const auto adopt_if_failing = [&](const Program& program) {
    // A race may need several goes.
    for (unsigned attempt = 0; attempt < (program.threads == 1 ? 1 : 3); ++attempt) {
      if (auto again = Check(program); again && again->symptom == failure.symptom) {
        failure = std::move(*again);
        return true;
      }
    }
    return false;
  };
  if (failure.program.threads > 1)
    adopt_if_failing(Program::Generate(failure.program.heap.collector, seed, 1));
  Shrink(failure.program.steps, deadline, [&](const std::vector<Step>& steps) {
    return adopt_if_failing({failure.program.heap, failure.program.threads, steps});
  });
  return failure;
}

}  // namespace gclab
