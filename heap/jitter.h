#pragma once

#include <cstdint>

namespace gclab {

// For testing: from now on, threads in this process dawdle at random between the steps of the
// safepoint and lock protocols. Zero turns that off.
void SetJitter(uint64_t seed);

// Only on slow paths.
void Jitter();

}  // namespace gclab
