#pragma once

#include <optional>
#include <string>

#include "harness/checking/program.h"

namespace gclab {

struct CheckFailure {
  // "lost", "moved", "weak-reference", "finaliser", "garbage-kept", "error", "crash" or "hang".
  std::string symptom;
  std::string message;
  Program program;
};

// Runs the program in a forked process.
std::optional<CheckFailure> Check(const Program& program);

// The same symptom in fewer steps, and on one thread if that is enough.
CheckFailure Minimise(CheckFailure failure, uint64_t seed);

}  // namespace gclab
