#include "heap/thread.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/mutator.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

constexpr PmcVtable kThreadVtable = {.name = "Thread"};

}  // namespace

Thread::Thread(Heap& heap, std::string name, uintptr_t stack_top)
    : style_(heap.root_style()),
      record_(*this, stack_top),
      heap_(heap),
      collector_(heap.collector()),
      observer_(heap.options().observer),
      pmc_(Birth{Pmc::kValueHeader | header::kShared}, kThreadVtable, uint64_t{0}) {
  record_.name = std::move(name);
  pmc_.sync_data() = AddressOf(&record_);
  if (heap.options().verify || heap.options().stress != 0 || observer_ != nullptr) {
    record_.poll = SafepointRecord::kEveryTime;
  }
}

Thread::~Thread() = default;

void Thread::Arm() {
  const uint32_t requests = record_.requests();
  const bool slow =
      (requests & (SafepointRecord::kEveryTime | SafepointRecord::kInSafeRegion)) != 0;
  for (InlineBuffer& bump : buffers_) bump.Arm(!slow);
  const bool every_store = slow || heap_.options().calibrate;
  barrier_mask_ = every_store ? header::kValid : collector_.barrier_bits() | header::kShared;
}

void Thread::CheckAccess() const {
  if (system_id_ != std::this_thread::get_id()) {
    throw MisuseError(
        "the heap was used by a thread that is not attached to it, through the "
        "mutator of thread '" +
        record_.name + "'");
  }
  if ((record_.requests() & SafepointRecord::kInSafeRegion) != 0) {
    throw MisuseError("thread '" + record_.name + "' used the heap inside a safe region");
  }
}

void Thread::CheckMayPoll() const {
  CheckAccess();
  if (edit_ != nullptr) throw SafepointInEdit();
}

void Thread::EnterSafepoint() {
  CheckMayPoll();
  if (observer_ != nullptr) observer_->OnSafepoint(*this);
}

void Thread::ThrowOffStack() {
  throw MisuseError(
      "a Local must live on the stack of its own thread, inside Heap::Attach; use a Root or a "
      "RootedVector elsewhere");
}

void Thread::PollSlowly() {
  EnterSafepoint();
  if ((record_.requests() & SafepointRecord::kStop) != 0) {
    record_.stack.Freeze([&] {
      record_.Leave(SafepointRecord::kStopped);
      record_.Resume();
    });
    Arm();
  }
  const uint32_t requests = record_.requests();
  if ((requests & SafepointRecord::kAbort) != 0) heap_.ThrowIfAborted();
  if ((requests & SafepointRecord::kFinalise) != 0) RunFinalisers();
  if ((requests & SafepointRecord::kOverdraft) != 0) {
    record_.poll &= ~uint32_t{SafepointRecord::kOverdraft};
    const auto solvent = [&] { return !heap_.budget().overdrawn(); };
    if (!solvent()) CollectUntil(0, solvent);
  }
}

void Thread::SafeRegion(absl::FunctionRef<void()> body) {
  EnterSafepoint();
  record_.stack.Freeze([&] {
    record_.poll |= SafepointRecord::kInSafeRegion;
    Arm();
    record_.Leave(SafepointRecord::kSafe);
    const absl::Cleanup resume = [&] {
      record_.Resume();
      record_.poll &= ~uint32_t{SafepointRecord::kInSafeRegion};
      Arm();
    };
    body();
  });
}

void Thread::Reenter(absl::FunctionRef<void()> body) {
  if ((record_.requests() & SafepointRecord::kInSafeRegion) == 0) {
    body();
    return;
  }
  record_.Resume();
  record_.poll &= ~uint32_t{SafepointRecord::kInSafeRegion};
  Arm();
  const absl::Cleanup leave = [&] {
    record_.poll |= SafepointRecord::kInSafeRegion;
    Arm();
    record_.Leave(SafepointRecord::kSafe);
  };
  body();
}

void Thread::Collect() {
  EnterSafepoint();
  collector_.Collect(*this, {.cause = "request", .thorough = true});
  RunFinalisers();
}

size_t Thread::RunFinalisers() {
  CheckMayPoll();
  if (finalising_) return 0;
  for (const PinRecord* pin = pins_; pin != nullptr; pin = pin->outer) {
    if (pin->kind == PinRecord::kHeld) return 0;
  }
  finalising_ = true;
  const absl::Cleanup done = [&] { finalising_ = false; };
  return heap_.finalisers().Run(static_cast<Mutator&>(*this));
}

void Thread::AddRoot(Object* object) {
  CheckAccess();
  if (object == nullptr) return;
  heap_.root_table().Add(object);
  Retain<RootStyle::kAny>(object);
  NoteRoot(nullptr, object);
}

void Thread::RemoveRoot(Object* object) {
  CheckAccess();
  if (object == nullptr) return;
  if (!heap_.root_table().Remove(object)) throw MisuseError("a root count went below zero");
  NoteRoot(object, nullptr);
  Release<RootStyle::kAny>(object);
}

void Thread::NoteRoot(Object* removed, Object* added) {
  const gclab::Write write = {.old_value = removed, .new_value = added};
  if (observer_ != nullptr) observer_->OnWrite(*this, write);
  collector_.OnWrite(*this, write);
}

void Thread::AddRoots(RootSet& roots) {
  if (style_ == RootStyle::kConservative) record_.stack.CopyWords(roots.words);
  handles_.AddSlotsInUse(roots.slots);
  for (const PinRecord* pin = pins_; pin != nullptr; pin = pin->outer) {
    roots.pinned.push_back(pin->object);
    if (pin->kind == PinRecord::kUnfinished) roots.unfinished.push_back(pin->object);
    if (pin->kind != PinRecord::kHeld) continue;
    const Pmc* held = static_cast<Pmc*>(pin->object);
    if (held->has_body() && held->body() != nullptr) roots.pinned.push_back(held->body());
  }
}

uint32_t Thread::IdentityHash(Object* object) {
  if (!heap_.capabilities().moves) return static_cast<uint32_t>(absl::HashOf(AddressOf(object)));
  while (true) {
    const uint64_t word = object->header();
    if (const uint64_t hash = word >> header::kCollectorShift) return static_cast<uint32_t>(hash);
    object->ReplaceHeader(word, word | absl::HashOf(id(), ++hashes_given_)
                                           << header::kCollectorShift);
  }
}

Object* Thread::ReadWeak(Ephemeron* ephemeron, Object* Ephemeron::* which) {
  CheckAccess();
  return collector_.ReadWeak(*this, *ephemeron, which);
}

void Thread::ReleaseLast(Object* object) noexcept { collector_.OnLastRelease(*this, object); }

}  // namespace gclab
