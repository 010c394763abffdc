#include "heap/heap.h"

#include <algorithm>
#include <iostream>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "heap/collector.h"
#include "heap/mutator.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// The calling thread's mutators, one for each heap that it is attached to.
struct Attachment {
  Thread* thread;
  Attachment* outer;
};
thread_local Attachment* attachments = nullptr;

std::unique_ptr<Mutator> NewMutator(Heap& heap, std::string name, uintptr_t stack_top) {
  using enum RootStyle;
  switch (heap.root_style()) {
    case kConservative:
      return std::make_unique<StyledMutator<kConservative>>(heap, std::move(name), stack_top);
    case kPrecise:
      return std::make_unique<StyledMutator<kPrecise>>(heap, std::move(name), stack_top);
    default:
      return std::make_unique<StyledMutator<kCounted>>(heap, std::move(name), stack_top);
  }
}

std::string Describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

}  // namespace

Heap::Heap(HeapOptions options)
    : options_(std::move(options)),
      choice_(options_.collector),
      budget_(options_, capabilities().collects),
      events_(options_.log_events),
      safepoints_(options_.safepoint_timeout),
      workers_(options_.gc_threads != 0 ? options_.gc_threads : cores_, events_),
      finalisers_(*this),
      owned_memory_(*this),
      self_(this, [](Heap* /*heap*/) {}),
      collector_(choice_.info->make(*this, choice_.options)) {
  collector_->OnCreated();
}

Heap::~Heap() {
  if (safepoints_.attached() != 0) Fatal("a heap was destroyed while a thread was attached to it");
  // Any other failure was the program's, and is over.
  if (sound_) aborted_ = false;
  try {
    if (sound_) Attach("teardown", [&](Mutator& mutator) { FinaliseEverything(mutator); });
  } catch (const std::exception& error) {
    std::cerr << "gclab: while destroying a heap: " << error.what() << '\n';
  }
  collector_->Shutdown();
  self_.reset();
  if (!sound_) return;
  for (const Special& special : collector_->ListSpecials()) Destroy(special.object);
}

void Heap::FinaliseEverything(Mutator& mutator) {
  // A finaliser may make more finalisable objects, but not for ever.
  constexpr int kMaxRounds = 16;
  for (int round = 0; round < kMaxRounds; ++round) {
    collector_->Publish(mutator);
    collector_->Quiesce(mutator);
    specials_.Adopt(mutator.specials());
    SpecialList outstanding = collector_->ListSpecials();
    std::erase_if(outstanding, [](Special one) { return !Finalisers::Outstanding(one.object); });
    finalisers_.Queue(outstanding);
    if (finalisers_.empty()) return;
    while (!finalisers_.empty()) {
      try {
        mutator.RunFinalisers();
      } catch (const std::exception& error) {
        ThrowIfAborted();
        std::cerr << "gclab: a finaliser failed while its heap was destroyed: " << error.what()
                  << '\n';
      }
    }
  }
}

Thread* Heap::CurrentThread() const {
  for (const Attachment* at = attachments; at != nullptr; at = at->outer) {
    if (&at->thread->heap() == this) return at->thread;
  }
  return nullptr;
}

void Heap::Attach(std::string name, absl::FunctionRef<void(Mutator&)> body) {
  if (Thread* thread = CurrentThread()) {
    thread->Reenter([&] { body(static_cast<Mutator&>(*thread)); });
    return;
  }
  ScrubStack();
  RunAttached(std::move(name), body);
}

// Its frame is the top of the stack that is scanned.
[[gnu::noinline]] void Heap::RunAttached(std::string name, absl::FunctionRef<void(Mutator&)> body) {
  const auto mutator = NewMutator(*this, std::move(name), AddressOf(__builtin_frame_address(0)));
  Join(*mutator);
  Attachment attachment = {mutator.get(), attachments};
  attachments = &attachment;
  const absl::Cleanup detach = [&] {
    attachments = attachment.outer;
    Depart(*mutator);
  };
  body(*mutator);
  if (!finalisers_.empty()) mutator->RunFinalisers();
}

void Heap::Join(Thread& thread) {
  safepoints_.TakeTurn(nullptr, [&] {
    if (!capabilities().threads && safepoints_.attached() != 0) {
      throw Unsupported("collector '" + choice_.info->name + "' runs only one thread");
    }
    thread.state_ = collector_->NewState(thread);
    safepoints_.Add(thread.pmc());
  });
  thread.log_.attached = Now();
  if (aborted_) thread.record_.poll |= SafepointRecord::kAbort;
  if (!finalisers_.empty()) thread.record_.poll |= SafepointRecord::kFinalise;
  thread.Arm();
}

void Heap::Depart(Thread& thread) {
  ThreadLog& log = thread.log_;
  if (options_.observer != nullptr) options_.observer->OnDetach(thread);
  safepoints_.TakeTurn(&thread.record_, [&] {
    collector_->OnDetach(thread);
    for (const Mobility mobility : kMobilities) thread.RetireBuffer(mobility);
    specials_.Adopt(thread.specials_);
    log.allocated_bytes = thread.allocated_bytes();
    allocated_by_departed_ += log.allocated_bytes;
    safepoints_.Remove(thread.pmc());
  });
  finalisers_.Orphan(thread.id());
  log.id = thread.id();
  log.name = thread.record_.name;
  log.detached = Now();
  log.allocated_objects = thread.allocated_objects_;
  events_.AddThread(std::move(log));
}

void Heap::DropRoot(Object* object) noexcept {
  try {
    if (Thread* thread = CurrentThread()) {
      thread->Reenter([&] { thread->RemoveRoot(object); });
    } else {
      Attach("root", [&](Mutator& mutator) { mutator.RemoveRoot(object); });
    }
  } catch (const MisuseError& error) {
    Fatal(error.what());
  } catch (...) {
    Abort(std::current_exception());
  }
}

void Heap::StopTheWorld(Thread* self, const char* name, const char* cause,
                        absl::FunctionRef<void(StoppedWorld&)> work,
                        absl::FunctionRef<bool()> needed) {
  const absl::Cleanup rearm = [&] {
    if (self != nullptr) self->Arm();
  };
  safepoints_.TakeTurn(self != nullptr ? &self->record_ : nullptr, [&] {
    if (!sound_) ThrowIfAborted();
    if (!needed()) return;
    std::vector<SafepointRecord*> others;
    std::vector<Thread*> threads;
    for (SafepointRecord* record : safepoints_.Records()) {
      threads.push_back(&record->thread);
      if (&record->thread != self) others.push_back(record);
    }
    Pause pause;
    pause.name = name;
    pause.cause = cause;
    pause.requester = self != nullptr ? self->id() : 0;
    const Nanos cpu = ThreadCpuTime();
    safepoints_.Stop(others, pause, [&] {
      pause.used_before = budget_.used();
      try {
        StoppedWorld world(*this, std::move(threads), pause);
        work(world);
      } catch (...) {
        AbortUnsound(std::current_exception());
        throw;
      }
      pause.used_after = budget_.used();
      pause.limit = budget_.limit();
    });
    // A collector's own thread accounts for all its time at once.
    if (self != nullptr) events_.AddCollectorCpu(ThreadCpuTime() - cpu);
    events_.AddPause(std::move(pause));
  });
}

void Heap::Handshake(Thread* self, const char* name, absl::FunctionRef<void(Thread&)> work) {
  safepoints_.TakeTurn(self != nullptr ? &self->record_ : nullptr, [&] {
    for (SafepointRecord* record : safepoints_.Records()) {
      if (&record->thread == self) continue;
      Pause times;
      safepoints_.Stop({record}, times, [&] {
        work(record->thread);
        if (options_.log_events) record->thread.log_.stalls.push_back({name, times.stopped, Now()});
      });
    }
  });
  if (self != nullptr) self->Arm();
}

void Heap::ForEachObject(Thread& self, absl::FunctionRef<void(Object*)> visit) {
  Inspect(self, [&](StoppedWorld& world) { collector_->ForEachObject(world, visit); });
}

void Heap::Inspect(Thread& self, absl::FunctionRef<void(StoppedWorld&)> look) {
  self.CheckMayPoll();
  const auto walk = [&](StoppedWorld& world) {
    for (Thread* thread : world.threads()) collector_->Retire(*thread);
    look(world);
  };
  for (bool walkable = false; !walkable;) {
    collector_->Quiesce(self);
    StopTheWorld(&self, "heap walk", "request", walk,
                 [&] { return walkable = !collector_->Busy(); });
  }
}

void Heap::Abort(std::exception_ptr cause) {
  {
    const std::lock_guard lock(abort_mutex_);
    if (!aborted_) abort_cause_ = std::move(cause);
    aborted_ = true;
  }
  safepoints_.Signal(Safepoints::kEveryThread, SafepointRecord::kAbort);
}

void Heap::AbortUnsound(std::exception_ptr cause) {
  Abort(std::move(cause));
  sound_ = false;
}

std::exception_ptr Heap::abort_cause() const {
  const std::lock_guard lock(abort_mutex_);
  return abort_cause_;
}

void Heap::ThrowIfAborted() const {
  if (aborted_) throw Aborted("the heap was aborted: " + Describe(abort_cause()));
}

}  // namespace gclab
