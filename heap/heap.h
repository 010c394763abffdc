#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "heap/budget.h"
#include "heap/event_recorder.h"
#include "heap/finalisers.h"
#include "heap/heap_options.h"
#include "heap/owned_memory.h"
#include "heap/pmc_lock.h"
#include "heap/root_table.h"
#include "heap/safepoints.h"
#include "heap/scanner_audit.h"
#include "heap/special.h"
#include "heap/stopped_world.h"
#include "heap/workers.h"

namespace gclab {

// One heap of objects under one collector. A process may have several.
//
//   Heap heap({.collector = "mark-sweep", .budget_bytes = 64 * kMiB});
//   heap.Attach("main", [](Mutator& m) { auto node = m.New<Node>(); });
class Heap {
 public:
  // Throws UsageError for a bad collector or option, Unsupported, or OutOfMemory.
  explicit Heap(HeapOptions options = {});
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  // Runs the finalisers and destructors that are outstanding. Every thread has detached.
  ~Heap();

  // Runs `body` with the calling thread attached. On a thread that is attached already, even one in
  // a safe region, it uses the same mutator.
  void Attach(std::string name, absl::FunctionRef<void(Mutator&)> body);

  // Makes every attached thread throw Aborted, whether it is running or blocked in the heap.
  // The first `cause` is kept.
  void Abort(std::exception_ptr cause);
  std::exception_ptr abort_cause() const;
  void ThrowIfAborted() const;
  // The same after half a collection, which leaves nothing that could be used or even walked.
  void AbortUnsound(std::exception_ptr cause);
  bool sound() const { return sound_; }

  const HeapOptions& options() const { return options_; }
  const Capabilities& capabilities() const { return choice_.info->capabilities; }
  RootStyle root_style() const { return choice_.root_style; }
  Budget& budget() { return budget_; }
  EventRecorder& events() { return events_; }

  // Visits each object that has not been reclaimed, dead or alive, with the world stopped.
  void ForEachObject(Thread& self, absl::FunctionRef<void(Object*)> visit);
  // Runs `look` with the world stopped, and the heap ready to be walked.
  void Inspect(Thread& self, absl::FunctionRef<void(StoppedWorld&)> look);

  // For collectors.

  // Runs `work` with every mutator stopped, and logs the pause. `self` is null on a thread of the
  // collector's own. Nothing happens unless `needed` still holds when this thread's turn comes.
  void StopTheWorld(Thread* self, const char* name, const char* cause,
                    absl::FunctionRef<void(StoppedWorld&)> work,
                    absl::FunctionRef<bool()> needed = Always);
  // Runs `work` on each other thread in turn, with only that thread stopped, as a stall of its own.
  void Handshake(Thread* self, const char* name, absl::FunctionRef<void(Thread&)> work);

  Collector& collector() { return *collector_; }
  Workers& workers() { return workers_; }
  Safepoints& safepoints() { return safepoints_; }
  RootTable& root_table() { return root_table_; }
  SpecialRegistry& specials() { return specials_; }
  Finalisers& finalisers() { return finalisers_; }
  OwnedMemory& owned_memory() { return owned_memory_; }
  ScannerAudit& scanner_audit() { return scanner_audit_; }
  LockWaits& lock_waits() { return lock_waits_; }
  uint64_t allocated_by_departed() const { return allocated_by_departed_; }
  // There are more mutators than cores.
  bool crowded() const { return safepoints_.attached() > cores_; }

  // For roots and allocators, which have no mutator at hand.

  // Null if the calling thread is not attached to this heap.
  Thread* CurrentThread() const;
  void DropRoot(Object* object) noexcept;
  std::weak_ptr<Heap> weak_self() const { return self_; }

 private:
  static bool Always() { return true; }

  void RunAttached(std::string name, absl::FunctionRef<void(Mutator&)> body);
  void Join(Thread& thread);
  void Depart(Thread& thread);
  void FinaliseEverything(Mutator& mutator);

  HeapOptions options_;
  CollectorChoice choice_;
  unsigned cores_ = UsableCores();
  Budget budget_;
  EventRecorder events_;
  Safepoints safepoints_;
  Workers workers_;
  SpecialRegistry specials_;
  Finalisers finalisers_;
  OwnedMemory owned_memory_;
  ScannerAudit scanner_audit_{*this};
  LockWaits lock_waits_;
  uint64_t allocated_by_departed_ = 0;
  mutable std::mutex abort_mutex_;
  std::exception_ptr abort_cause_;
  std::atomic<bool> aborted_ = false;
  std::atomic<bool> sound_ = true;
  // Owns nothing: it lets a Root see that its heap has gone.
  std::shared_ptr<Heap> self_;
  RootTable root_table_;
  std::unique_ptr<Collector> collector_;
};

}  // namespace gclab
