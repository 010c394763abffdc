#pragma once

namespace gclab {

extern const char* const kVersion;
// Empty outside a git checkout.
extern const char* const kCommit;

}  // namespace gclab
