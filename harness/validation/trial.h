#pragma once

#include "harness/validation/isolation.h"
#include "harness/validation/operation.h"

namespace gclab {

// Any other verdict of a trial is a Fault, with its place, detail and path as texts.
inline constexpr int kNoFault = -1;
inline constexpr int kBadRecipe = -2;

// Runs the operations on a new object, in the forked child that `lifeline` belongs to. A long
// sequence is checked only at its ends.
void RunTrial(const TypeRecipe& recipe, const Operations& operations, Lifeline& lifeline);

}  // namespace gclab
