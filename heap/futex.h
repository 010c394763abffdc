#pragma once

#include <cstdint>

#include "heap/machine.h"

// std::atomic's wait has no time limit, and no wait in the heap may be endless.
namespace gclab {

// Sleeps while the 32-bit word holds `expected`. It may return early.
void FutexWait(const void* word, uint32_t expected, Nanos timeout);
void FutexWakeAll(const void* word);

// Spins for about as long as a sleep and a wake-up would take. Returns whether `done` came true.
template <class Done>
bool SpinUntil(Done done, Nanos limit = 30 * kMicrosecond) {
  if (done()) return true;
  for (const Nanos deadline = Now() + limit; Now() < deadline;) {
    for (int turn = 0; turn < 8; ++turn) {
      if (done()) return true;
      SpinPause();
    }
  }
  return false;
}

}  // namespace gclab
