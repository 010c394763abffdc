#pragma once

#include "shapes/version.h"

namespace gclab {

// Empty outside a git checkout.
extern const char* const kCommit;

}  // namespace gclab
