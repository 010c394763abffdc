#include "heap/pmc_lock.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "heap/futex.h"
#include "heap/heap.h"
#include "heap/jitter.h"
#include "heap/thread.h"
#include "shapes/errors.h"

namespace gclab {

void PmcLock::Acquire(Thread& thread) {
  const auto acquired = [&] { return free() && TryAcquire(thread.id()); };
  if (SpinUntil(acquired, 3 * kMicrosecond)) return;
  Heap& heap = thread.heap();
  bool noted = false;
  const absl::Cleanup forget = [&] {
    if (noted) heap.lock_waits().End(thread.id());
  };
  // Only the waiting is a safe region: the owner of a lock is always one that has run with it.
  do {
    thread.SafeRegion([&] {
      const uintptr_t seen = Load();
      Jitter();
      if (seen == kFree || !Replace(seen, seen | kSleepers)) return;
      Jitter();
      const Nanos since = Now();
      while (Load() == (seen | kSleepers)) {
        if (Now() - since >= kBlockedCheckInterval) {
          heap.ThrowIfAborted();
          noted = true;
          heap.lock_waits().Confirm(thread.id(), thread.record().name,
                                    static_cast<uint32_t>(seen >> kOwnerShift), since);
        }
        FutexWait(word_, static_cast<uint32_t>(seen | kSleepers), kBlockedCheckInterval);
      }
    });
  } while (!acquired());
}

void PmcLock::Release() {
  if ((__atomic_exchange_n(word_, kFree, __ATOMIC_SEQ_CST) & kSleepers) != 0) FutexWakeAll(word_);
}

void LockWaits::Confirm(uint32_t waiter, const std::string& name, uint32_t owner, Nanos since) {
  const std::lock_guard lock(mutex_);
  waits_[waiter] = {name, owner, since, Now()};
  // Entries go stale, so a cycle counts only if there was a moment when all its waits held.
  Nanos last_began = since;
  Nanos first_confirmed = Now();
  std::string cycle = "'" + name + "'";
  for (size_t step = 0; step < waits_.size(); ++step) {
    const auto next = waits_.find(owner);
    if (next == waits_.end()) return;
    const Wait& wait = next->second;
    last_began = std::max(last_began, wait.since);
    first_confirmed = std::min(first_confirmed, wait.confirmed);
    cycle += (step == 0 ? " waits for '" : ", which waits for '") + wait.name + "'";
    if (owner == waiter) {
      if (first_confirmed <= last_began) return;
      throw Stuck("deadlock on PMC locks: thread " + cycle + "; take several with HeldAll");
    }
    owner = wait.owner;
  }
}

void LockWaits::End(uint32_t waiter) {
  const std::lock_guard lock(mutex_);
  waits_.erase(waiter);
}

}  // namespace gclab
