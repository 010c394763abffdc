#pragma once

// EXPECT_TRUE(gclab::ScansSoundly(recipe));

#include <gtest/gtest.h>

#include "harness/validation/c_types.h"
#include "harness/validation/validate.h"

namespace gclab {

// For a Recipe, or a gclab_type.
template <class Description>
testing::AssertionResult ScansSoundly(const Description& description) {
  const Validation validation = Validate(description);
  return testing::AssertionResult(validation.sound()) << validation.Text();
}

}  // namespace gclab
