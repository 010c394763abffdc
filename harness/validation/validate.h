#pragma once

#include <string>
#include <vector>

#include "harness/validation/recipe.h"
#include "heap/scanner_fault.h"

namespace gclab {

struct Validation {
  enum class Status : uint8_t { kPassed, kFailed, kNotApplicable };
  struct Check {
    Fault fault;
    Status status;
    std::string reason;  // Why it is not applicable.
  };

  bool sound() const { return findings.empty(); }
  std::string Text() const;

  std::string type;
  std::vector<Check> checks = {};  // One for each Fault, in order.
  std::vector<Finding> findings = {};
};

// Runs generated sequences of the recipe's operations, each in a forked process, and shrinks those
// that fail. Throws UsageError for a recipe that cannot be followed.
Validation Validate(const TypeRecipe& recipe, uint64_t seed = 1);

template <class T, class Element>
Validation Validate(const Recipe<T, Element>& recipe, uint64_t seed = 1) {
  return Validate(Untyped(recipe), seed);
}

}  // namespace gclab
