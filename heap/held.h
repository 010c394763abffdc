#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>

#include "heap/local.h"
#include "heap/pmc_lock.h"
#include "heap/thread.h"

namespace gclab {

// Keeps an object alive and in place for a scope, as while foreign code reads it.
class Pinned {
 public:
  template <Reference R>
  Pinned(Thread& thread, const R& object)
      : thread_(thread), pin_{Raw(object), thread.pins_, PinRecord::kKept} {
    thread.Retain<RootStyle::kAny>(pin_.object);
    thread.pins_ = &pin_;
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    thread_.pins_ = pin_.outer;
    thread_.Release<RootStyle::kAny>(pin_.object);
  }

 private:
  friend class Held;

  Thread& thread_;
  PinRecord pin_;
};

// What a thread waits for with Held::Wait. It lives outside the heap, or in an object that is
// pinned.
class Condition {
 public:
  // The caller holds the PMC that the waiters hold.
  void NotifyAll();

 private:
  friend class Held;

  std::atomic<uint32_t> epoch_ = 0;
  bool awaited_ = false;
};

// Holds a PMC for a scope: polls, and takes the lock if it is shared. The PMC's body stays in
// place, and no finaliser runs on this thread. A thread may hold the same PMC again.
class Held {
 public:
  template <Reference R>
  Held(Thread& thread, const R& pmc) : pinned_(thread, static_cast<Pmc*>(Raw(pmc))) {
    thread.Poll();
    if (PmcLock(get()).installed()) Acquire();
    pinned_.pin_.kind = PinRecord::kHeld;
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (pinned_.pin_.owns_lock) PmcLock(get()).Release();
  }

  Pmc* get() const { return static_cast<Pmc*>(pinned_.pin_.object); }
  Pmc* operator->() const { return get(); }

  // Lets the PMC go, waits in a safe region until notified, and takes it again. The body may have
  // moved or been replaced. Throws Aborted if another thread fails.
  void Wait(Condition& condition);

 private:
  void Acquire();

  Pinned pinned_;
};

// Holds several PMCs, in the one order that every thread uses. The caller keeps them alive.
template <size_t kCount>
class HeldAll {
 public:
  template <Reference... R>
  explicit HeldAll(Thread& thread, const R&... pmcs) {
    std::array<Pmc*, kCount> ordered = {Raw(pmcs)...};
    std::ranges::sort(ordered, std::less<>());
    for (size_t index = 0; index < kCount; ++index) held_[index].emplace(thread, ordered[index]);
  }

 private:
  std::array<std::optional<Held>, kCount> held_;
};

template <class... R>
HeldAll(Thread&, const R&...) -> HeldAll<sizeof...(R)>;

}  // namespace gclab
