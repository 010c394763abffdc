#include "heap/jitter.h"

#include <atomic>
#include <thread>

#include "absl/hash/hash.h"

namespace gclab {
namespace {

std::atomic<uint64_t> jitter_state = 0;

}  // namespace

void SetJitter(uint64_t seed) { jitter_state = seed; }

void Jitter() {
  // Relaxed, since any ordering here would hide races from ThreadSanitizer.
  if (jitter_state.load(std::memory_order_relaxed) == 0) [[likely]]
    return;
  const size_t random = absl::HashOf(jitter_state.fetch_add(1, std::memory_order_relaxed)) % 1024;
  if (random < 16) std::this_thread::sleep_for(std::chrono::microseconds(random * random));
  if (random % 8 == 0) std::this_thread::yield();
}

}  // namespace gclab
