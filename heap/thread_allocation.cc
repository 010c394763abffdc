// The slow paths of allocation.

#include <cstring>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "heap/collector.h"
#include "heap/edit.h"
#include "heap/heap.h"
#include "heap/thread.h"
#include "shapes/errors.h"
#include "shapes/shape_of.h"
#include "shapes/slots.h"

namespace gclab {

void* Thread::AllocateSlowly(size_t size, Mobility mobility, Layout::Contents contents) {
  if (record_.requests() != 0) {
    PollSlowly();
  } else {
    CheckMayPoll();
  }
  if (const uint64_t period = heap_.options().stress; period != 0) {
    if (++stress_clock_ % period == 0) collector_.Stress(*this);
  }
  void* memory = nullptr;
  const auto attempt = [&] {
    if (size <= kMaxSmallBytes) memory = buffers_[mobility].TryAllocate(size);
    if (memory == nullptr) memory = collector_.Allocate(*this, {size, mobility, contents});
    return memory != nullptr;
  };
  heap_.budget().CheckPossible(size);
  if (!attempt()) CollectUntil(size, attempt);
  Arm();
  if (!buffers_[mobility].extent().used().Contains(AddressOf(memory))) {
    ++allocated_objects_;
    allocated_bytes_ += size;
  }
  if (contents == Layout::kCustom && heap_.options().verify) heap_.scanner_audit().Forget(memory);
  if (observer_ != nullptr) observer_->OnAllocate(*this, memory, size);
  return memory;
}

void Thread::CollectUntil(size_t wanted_bytes, absl::FunctionRef<bool()> attempt) {
  Budget& budget = heap_.budget();
  // Other threads may take what a collection frees, so it is a lack of progress that ends this. But
  // they may also go on for ever in a heap that is too fragmented for this one object.
  constexpr int kMaxCollections = 32;
  for (int made = 1;; ++made) {
    collector_.Collect(*this, {.cause = "allocation",
                               .thorough = made > 1 || budget.struggling(),
                               .shortage = true,
                               .wanted_bytes = wanted_bytes});
    const bool hopeless =
        budget.starved() || made == kMaxCollections || !heap_.capabilities().collects;
    if (!hopeless && attempt()) return;
    if (hopeless) budget.GiveUp(wanted_bytes);
    RunFinalisers();
    heap_.finalisers().AwaitOthers(*this);
    heap_.ThrowIfAborted();
    if (attempt()) return;
  }
}

BumpBuffer Thread::RetireBuffer(Mobility mobility) {
  const InlineBuffer retired = std::exchange(buffers_[mobility], {});
  allocated_objects_ += retired.objects();
  allocated_bytes_ += retired.extent().used().size();
  return retired.extent();
}

void Thread::RetireFreeLists() {
  for (auto& lists : free_lists_) {
    for (size_t granules = 0; granules < lists.size(); ++granules) {
      const uint64_t taken = std::exchange(lists[granules], {}).taken;
      allocated_objects_ += taken;
      allocated_bytes_ += taken * granules * kGranule;
    }
  }
}

uint64_t Thread::allocated_bytes() const {
  uint64_t bytes = allocated_bytes_;
  for (const InlineBuffer& bump : buffers_) bytes += bump.extent().used().size();
  return bytes;
}

void Thread::RegisterSpecial(Object* object) {
  const bool weak = LayoutOf(object).Is(Layout::kEphemeron);
  if (!(weak ? heap_.capabilities().weak_references : heap_.capabilities().finalisers)) {
    throw Unsupported("collector '" + heap_.options().collector + "' has no " +
                      (weak ? "weak references" : "finalisers or destructors"));
  }
  if (object->Set(header::kSpecial)) return;
  if (observer_ != nullptr) observer_->OnSpecial(*this, object);
  collector_.OnSpecial(*this, object);
}

void Thread::ConstructPinned(void* memory, uint64_t word, size_t size,
                             absl::FunctionRef<void()> construct) {
  std::memset(memory, 0, size);
  auto* object = new (memory) Object(Birth{word});
  if (heap_.options().verify) heap_.scanner_audit().StartEmpty(object);
  PinRecord pin = {object, pins_, PinRecord::kUnfinished};
  pins_ = &pin;
  Construction construction = {object, construction_};
  if (style_ == RootStyle::kCounted) construction_ = &construction;
  const absl::Cleanup unpin = [&] {
    pins_ = pin.outer;
    construction_ = construction.outer;
  };
  try {
    construct();
  } catch (...) {
    for (const uint32_t offset : ShapeOf(object).references) {
      Write<RootStyle::kAny>(object, WordsOf(object) + offset / kGranule, nullptr);
    }
    for (const auto& [target, count] : construction.added) {
      for (int left = count; left > 0; --left) Release<RootStyle::kAny>(target);
    }
    Abandon(object, size);
    throw;
  }
}

void Thread::Abandon(Object* object, size_t size) noexcept {
  const size_t payload = size - sizeof(VarrayBase);
  const uint64_t word = object->header();
  // Bytes of the same size, so that the heap can still be walked.
  VarrayBase filler(Birth{0}, 0, payload);
  std::memcpy(WordsOf(object) + 1, WordsOf(&filler) + 1, kGranule);
  object->AddToHeader((kHeaderOf<Varray<std::byte>> & header::kShapeMask) -
                      (word & header::kShapeMask));
  Release<RootStyle::kAny>(object);
}

void Thread::ThrowBadCounts(size_t used, size_t capacity) {
  if (used > capacity) throw MisuseError("a varray cannot use more elements than its capacity");
  throw OutOfMemory("a varray of " + std::to_string(capacity) + " elements is past the limit of " +
                    std::to_string(VarrayBase::kMaxCapacity));
}

}  // namespace gclab
