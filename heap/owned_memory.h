#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <mutex>
#include <new>
#include <vector>

#include "heap/range.h"
#include "heap/thread.h"

namespace gclab {

// What fills new memory where a scanner is being checked.
inline constexpr uint8_t kPoisonByte = 0xa5;

// Memory that objects own outside the heap. It counts towards the budget, and so towards starting
// a collection. While the heap is being verified, each block's owner is recorded.
class OwnedMemory {
 public:
  explicit OwnedMemory(Heap& heap) : heap_(heap) {}

  // Never collects, so it may be used inside an edit guard. Throws OutOfMemory.
  void* Allocate(const Object* owner, size_t bytes);
  void Free(const Object* owner, void* block, size_t bytes) noexcept;

  // For memory that something else has allocated.
  void Charge(size_t bytes);
  void Refund(size_t bytes) noexcept;

  std::vector<Range> BlocksOf(const Object* owner);

 private:
  Heap& heap_;
  std::mutex mutex_;
  std::map<std::pair<const Object*, uintptr_t>, size_t> blocks_;
};

OwnedMemory& OwnedMemoryOf(Thread& thread);

// Counts memory that a library allocates for an object, for as long as this member of it lasts.
class OwnedCharge {
 public:
  OwnedCharge(Thread& thread, size_t bytes) : memory_(OwnedMemoryOf(thread)), bytes_(bytes) {
    memory_.Charge(bytes);
  }
  OwnedCharge(const OwnedCharge&) = delete;
  OwnedCharge& operator=(const OwnedCharge&) = delete;
  ~OwnedCharge() { memory_.Refund(bytes_); }

 private:
  OwnedMemory& memory_;
  size_t bytes_;
};

// The allocator of a container inside a heap object:
//
//   Queue(Birth birth, Mutator& m) : Object(birth), items(OwnedBy(m, this)) {}
template <class T>
class Owned {
 public:
  using value_type = T;

  Owned(OwnedMemory& memory, const Object* owner) : memory_(&memory), owner_(owner) {}
  template <class U>
  Owned(const Owned<U>& other) : memory_(other.memory_), owner_(other.owner_) {}

  T* allocate(size_t count) {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    if (count > std::numeric_limits<size_t>::max() / Size()) throw std::bad_array_new_length();
    return static_cast<T*>(memory_->Allocate(owner_, count * Size()));
  }
  void deallocate(T* block, size_t count) noexcept {
    memory_->Free(owner_, static_cast<void*>(block), count * Size());
  }

  template <class U>
  bool operator==(const Owned<U>& other) const {
    return owner_ == other.owner_;
  }

 private:
  template <class>
  friend class Owned;

  // A function, since a container may name its allocator before T is complete.
  static constexpr size_t Size() { return sizeof(T); }  // NOLINT(bugprone-sizeof-expression)

  OwnedMemory* memory_;
  const Object* owner_;
};

inline Owned<std::byte> OwnedBy(Thread& thread, const Object* owner) {
  return {OwnedMemoryOf(thread), owner};
}

}  // namespace gclab
