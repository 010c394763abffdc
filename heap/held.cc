#include "heap/held.h"

#include "heap/futex.h"
#include "heap/heap.h"
#include "shapes/errors.h"

namespace gclab {

void Condition::NotifyAll() {
  if (!awaited_) return;
  awaited_ = false;
  ++epoch_;
  FutexWakeAll(&epoch_);
}

void Held::Acquire() {
  Thread& thread = pinned_.thread_;
  PmcLock lock(get());
  if (lock.owner() == thread.id()) return;
  if (!lock.TryAcquire(thread.id())) lock.Acquire(thread);
  pinned_.pin_.owns_lock = true;
}

void Held::Wait(Condition& condition) {
  Thread& thread = pinned_.thread_;
  PinRecord& pin = pinned_.pin_;
  if (!pin.owns_lock) throw MisuseError("Wait needs a shared PMC that this thread holds only once");
  const uint32_t epoch = condition.epoch_;
  condition.awaited_ = true;
  pin.kind = PinRecord::kKept;
  pin.owns_lock = false;
  PmcLock(get()).Release();
  thread.SafeRegion([&] {
    if (SpinUntil([&] { return condition.epoch_ != epoch; }, 5 * kMicrosecond)) return;
    while (condition.epoch_ == epoch) {
      thread.heap().ThrowIfAborted();
      FutexWait(&condition.epoch_, epoch, kBlockedCheckInterval);
    }
  });
  Acquire();
  pin.kind = PinRecord::kHeld;
}

}  // namespace gclab
