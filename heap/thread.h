#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "heap/allocation_buffers.h"
#include "heap/events.h"
#include "heap/handle_table.h"
#include "heap/root_set.h"
#include "heap/root_style.h"
#include "heap/safepoints.h"
#include "heap/special.h"
#include "shapes/ephemeron.h"
#include "shapes/field.h"
#include "shapes/pmc.h"
#include "shapes/varray.h"

namespace gclab {

class Collector;
class Edit;
class Heap;
class HeapObserver;

// A collector derives from this to keep something for each thread.
struct CollectorState {
  virtual ~CollectorState() = default;
};

// An object that a thread keeps alive and in place for one scope. Scopes nest, so these are a
// stack.
struct PinRecord {
  enum Kind : uint8_t { kKept, kHeld, kUnfinished };

  Object* object;
  PinRecord* outer;
  Kind kind;
  bool owns_lock = false;
};

// Under counted roots: the references that a running constructor has put in its containers, whose
// counts must be given back if it throws.
struct Construction {
  const Object* object;
  Construction* outer;
  absl::flat_hash_map<Object*, int> added = {};
};

// An attached thread: all of a mutator that does not depend on types or on the root style.
// Programs use it as a Mutator (mutator.h); collectors see it as it is.
class Thread {
 public:
  Thread(Heap& heap, std::string name, uintptr_t stack_top);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  virtual ~Thread();

  Heap& heap() const { return heap_; }
  RootStyle style() const { return style_; }
  uint32_t id() const { return record_.id; }
  Pmc& pmc() { return pmc_; }

  // A safepoint: the world may stop, objects may move, and finalisers may run. Allocation polls.
  void Poll() {
    if (record_.requests() != 0) [[unlikely]]
      PollSlowly();
  }

  // Runs blocking or foreign code, which no stop waits for, and which must not touch the heap.
  void SafeRegion(absl::FunctionRef<void()> body);

  // A full collection, then the finalisers that this thread may run.
  void Collect();
  // Returns how many ran: none while this thread holds a PMC or is inside a finaliser.
  size_t RunFinalisers();

  // Lets other threads use the object and all that it reaches, for good.
  void Share(Object* object);

  // A rooted object stays alive and in place. Removing a count that it lacks throws MisuseError.
  void AddRoot(Object* object);
  void RemoveRoot(Object* object);

  uint32_t IdentityHash(Object* object);

  // Changes a PMC's type and contents together. The caller holds it.
  void Become(Pmc* pmc, const PmcVtable& vtable, uint64_t value);
  void Become(Pmc* pmc, const PmcVtable& vtable, Object* body);

  // For collectors.

  InlineBuffer& buffer(Mobility mobility) { return buffers_[mobility]; }
  // Takes the buffer away, and returns it as it was.
  BumpBuffer RetireBuffer(Mobility mobility);
  FreeLists& free_lists() { return free_lists_; }
  // Empties the free lists.
  void RetireFreeLists();
  template <class State>
  State& state() {
    return static_cast<State&>(*state_);
  }
  // Those made since the collector last took them.
  SpecialList& specials() { return specials_; }
  // The thread is stopped, or is the caller and inside Stack::Freeze.
  void AddRoots(RootSet& roots);
  SafepointRecord& record() { return record_; }
  ThreadLog& log() { return log_; }
  // Without what came from free lists that have not been retired.
  uint64_t allocated_bytes() const;
  // Makes this thread's next poll or allocation collect, if the budget is still overdrawn.
  void RequestCollection() {
    record_.poll |= SafepointRecord::kOverdraft;
    for (InlineBuffer& bump : buffers_) bump.Arm(false);
  }

  // For handles and guards.

  template <RootStyle kStyle>
  bool counts() const {
    return (kStyle == RootStyle::kAny ? style_ : kStyle) == RootStyle::kCounted;
  }

  template <RootStyle kStyle>
  void Retain(Object* object) {
    if (!counts<kStyle>() || object == nullptr) return;
    const uint64_t word = object->header();
    if ((word & header::kShared) != 0) [[unlikely]] {
      object->AddToHeader(header::kOneCount);
    } else {
      object->set_header(word + header::kOneCount);
    }
  }

  template <RootStyle kStyle>
  void Release(Object* object) noexcept {
    if (counts<kStyle>() && object != nullptr && DropCount(object)) ReleaseLast(object);
  }

  // Returns whether that was the last count.
  static bool DropCount(Object* object) {
    uint64_t word = object->header();
    if ((word & header::kShared) != 0) [[unlikely]] {
      word = object->AddToHeader(-header::kOneCount);
    } else {
      word -= header::kOneCount;
      object->set_header(word);
    }
    return word < header::kOneCount;
  }

  HandleTable& handles() { return handles_; }
  // Throws MisuseError unless `local` is on this thread's stack.
  void CheckOnStack(const void* local) const {
    if (!record_.stack.Holds(local)) [[unlikely]]
      ThrowOffStack();
  }

 protected:
  [[gnu::always_inline]] void* Allocate(size_t size, Mobility mobility, Layout::Contents contents) {
    void* memory = nullptr;
    if (size <= kMaxSmallBytes && buffers_[mobility].TryBump(size, memory)) [[likely]]
      return memory;
    // A list that counting keeps refilled may never run dry, so this path polls for itself.
    if (size <= kMaxListedBytes) {
      FreeList& list = free_lists_[contents][size / kGranule];
      // In this order, since the head would be loaded again after the atomic load.
      if (record_.requests() == 0 && list.head != nullptr) [[likely]] {
        ++list.taken;
        return list.Pop(size);
      }
    }
    return AllocateSlowly(size, mobility, contents);
  }

  // The barrier, for a slot, or with a null slot for a reference inside an edit guard.
  void NoteWrite(Object* holder, Object** slot, Object* old_value, Object* new_value) {
    if (NeedsBarrier(holder)) [[unlikely]]
      NoteWriteSlowly(holder, slot, old_value, new_value);
  }
  bool NeedsBarrier(const Object* holder) const { return holder->Has(barrier_mask_); }
  // The heap is being checked, or marked concurrently, or the thread is in a safe region.
  bool WatchesEveryStore() const { return (barrier_mask_ & header::kValid) != 0; }

  template <RootStyle kStyle>
  [[gnu::always_inline]] void Write(Object* holder, Object** slot, Object* value) {
    Object* old_value = *slot;
    NoteWrite(holder, slot, old_value, value);
    Retain<kStyle>(value);
    WriteSlot(slot, value);
    Release<kStyle>(old_value);
  }

  template <class T>
  static Initial<T> InitialOf(Object* counted) {
    return Initial<T>(counted);
  }
  static void SetSize(VarrayBase* array, size_t used) { array->set_size(used); }
  static Object** BodySlot(Pmc* pmc) { return &pmc->variable_data_.body; }

  void RegisterSpecial(Object* object);
  // Returns the key or the value with a count taken, or null once the key has died.
  Object* ReadWeak(Ephemeron* ephemeron, Object* Ephemeron::* which);
  // Runs `construct` on zeroed, pinned memory. If it throws, what it built is never scanned.
  void ConstructPinned(void* memory, uint64_t word, size_t size,
                       absl::FunctionRef<void()> construct);
  void Abandon(Object* object, size_t size) noexcept;
  // Returns the bytes of such a varray. Throws for impossible counts.
  static size_t VarrayBytes(const Layout& layout, size_t used, size_t capacity) {
    if (used > capacity || capacity > VarrayBase::kMaxCapacity) ThrowBadCounts(used, capacity);
    return layout.size + RoundUp(capacity * layout.element_size, kGranule);
  }

 private:
  friend class Edit;
  friend class Heap;
  friend class Held;
  friend class Pinned;

  [[gnu::cold, gnu::returns_nonnull]] void* AllocateSlowly(size_t size, Mobility mobility,
                                                           Layout::Contents contents);
  // Collects, and runs finalisers, until `attempt` succeeds. Throws OutOfMemory.
  void CollectUntil(size_t wanted_bytes, absl::FunctionRef<bool()> attempt);
  void NoteWriteSlowly(Object* holder, Object** slot, Object* old_value, Object* new_value);
  void CheckSharedWrite(Object* holder);
  void NoteRoot(Object* removed, Object* added);
  void ReleaseLast(Object* object) noexcept;
  void PollSlowly();
  void ChangePmc(Pmc* pmc, const PmcVtable& vtable, uint64_t shape_word, uint64_t data);
  // Runs `body` as a mutator, from inside this thread's safe region.
  void Reenter(absl::FunctionRef<void()> body);
  // Sets the inline paths' limits and mask, which change only while the thread is not running.
  void Arm();
  void CheckAccess() const;
  void CheckMayPoll() const;
  // Checks that the thread may be at a safepoint, and tells the observer.
  void EnterSafepoint();
  [[noreturn]] static void ThrowOffStack();
  [[noreturn]] static void ThrowBadCounts(size_t used, size_t capacity);

  std::array<InlineBuffer, 2> buffers_;
  // Without what is in the current buffers and lists.
  uint64_t allocated_objects_ = 0;
  uint64_t allocated_bytes_ = 0;
  // A store takes the slow path if its holder's header has any of these bits.
  uint64_t barrier_mask_ = 0;
  RootStyle style_;
  HandleTable handles_;
  PinRecord* pins_ = nullptr;
  Edit* edit_ = nullptr;
  Construction* construction_ = nullptr;
  SafepointRecord record_;
  FreeLists free_lists_;
  std::unique_ptr<CollectorState> state_;
  Heap& heap_;
  Collector& collector_;
  HeapObserver* observer_;
  Pmc pmc_;
  std::thread::id system_id_ = std::this_thread::get_id();
  SpecialList specials_;
  ThreadLog log_;
  uint64_t stress_clock_ = 0;
  uint32_t hashes_given_ = 0;
  bool finalising_ = false;
};

}  // namespace gclab
