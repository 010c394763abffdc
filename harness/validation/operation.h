#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/validation/recipe.h"

namespace gclab {

// One step of a trial. Any list of them is valid: a step that cannot apply is skipped.
struct Operation {
  enum Kind : uint8_t { kInsert, kNest, kRemove, kFind, kBorrow, kChange, kMove };

  Kind kind;
  uint32_t key = 0;    // An insertion's, in words from kPlantedKeys.
  uint8_t choice = 0;  // Also picks the element to remove or find.
};
using Operations = std::vector<Operation>;

// Keys look like addresses, and nothing is ever mapped there.
inline constexpr Range kPlantedKeys = {uintptr_t{0x5eed} << 28, uintptr_t{0x5fed} << 28};

// Short ones first. They grow, drain, wrap, collide and rehash.
std::vector<Operations> SequencesFor(const TypeRecipe& recipe, uint64_t seed);
// Enough insertions to show recursion, or none if the type cannot hold so many.
Operations LongChainFor(const TypeRecipe& recipe);
// Whether it is that, or much of it. No other sequence comes near this length.
inline bool IsLongChain(const Operations& operations) { return operations.size() >= 1000; }

// "insert(key 0x5eed0000008, choice 3)", or "insert x 4096" for a long run.
std::vector<std::string> Describe(const Operations& operations);

}  // namespace gclab
