#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "heap/machine.h"
#include "shapes/pmc.h"

namespace gclab {

class Thread;

// The record that sharing installs in a PMC's sync_data. It fits in the word itself:
//
//   bit 0       set, so that the word is not null
//   bit 1       some thread may be asleep on the word
//   bits 2-31   the owner's id, or zero
class PmcLock {
 public:
  static constexpr uintptr_t kFree = 1;

  explicit PmcLock(Pmc* pmc) : word_(&pmc->sync_data()) {}

  // Relaxed: a word is null only while one thread has the PMC to itself.
  bool installed() const { return __atomic_load_n(word_, __ATOMIC_RELAXED) != 0; }
  bool free() const { return Load() == kFree; }
  uint32_t owner() const { return static_cast<uint32_t>(Load() >> kOwnerShift); }

  bool TryAcquire(uint32_t thread) {
    return Replace(kFree, kFree | uintptr_t{thread} << kOwnerShift);
  }
  // Waits in a safe region. Throws Stuck in a cycle of waiters, or Aborted.
  void Acquire(Thread& thread);
  void Release();

 private:
  static_assert(std::endian::native == std::endian::little, "the futex is the word's low half");
  static constexpr uintptr_t kSleepers = 2;
  static constexpr int kOwnerShift = 2;

  uintptr_t Load() const { return __atomic_load_n(word_, __ATOMIC_SEQ_CST); }
  bool Replace(uintptr_t expected, uintptr_t desired) {
    return __atomic_compare_exchange_n(word_, &expected, desired, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
  }

  uintptr_t* word_;
};

// Who has long been waiting for whom.
class LockWaits {
 public:
  // Notes that `waiter` has waited for `owner` since `since`. Throws Stuck if that closes a cycle.
  void Confirm(uint32_t waiter, const std::string& name, uint32_t owner, Nanos since);
  void End(uint32_t waiter);

 private:
  struct Wait {
    std::string name;
    uint32_t owner;
    Nanos since;
    Nanos confirmed;
  };

  std::mutex mutex_;
  std::map<uint32_t, Wait> waits_;
};

// How often a blocked thread looks up to see whether it should give up.
inline constexpr Nanos kBlockedCheckInterval = 50 * kMillisecond;

}  // namespace gclab
