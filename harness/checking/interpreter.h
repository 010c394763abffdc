#pragma once

#include "harness/checking/program.h"
#include "harness/validation/isolation.h"

namespace gclab {

// Runs the program beside its model, in the forked child that `lifeline` belongs to. The verdict,
// if there is one, is a Symptom and a message.
void Interpret(const Program& program, Lifeline& lifeline);

}  // namespace gclab
