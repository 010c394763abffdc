#pragma once

#include <cstddef>
#include <cstdint>

#include "shapes/version.h"

namespace gclab {

inline constexpr size_t kGranule = 8;
inline constexpr size_t kMinObjectBytes = 2 * kGranule;

constexpr size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

using ShapeId = uint32_t;

// The first word of every object, which a PMC calls GC_data.
//
//   bits 0-7    the heap's flags, below
//   bits 8-31   the shape's id
//   bits 32-63  the collector's: a count, or under a moving collector the identity hash
namespace header {

// Always set, so a free-list link or a forwarding address is never taken for a header.
inline constexpr uint64_t kValid = 1U << 0;
// The collector's barrier bit. A generational collector sets it on what is no longer young.
inline constexpr uint64_t kOld = 1U << 1;
inline constexpr uint64_t kShared = 1U << 2;
// A concurrent marker is scanning the object, or a mutator is editing it.
inline constexpr uint64_t kClaimed = 1U << 3;
// Some scanner reports the object by value, so it stays put for good.
inline constexpr uint64_t kPinned = 1U << 4;
// The object has been the key of an ephemeron.
inline constexpr uint64_t kWatched = 1U << 5;
// The object is registered for a finaliser, a destructor or weak clearing.
inline constexpr uint64_t kSpecial = 1U << 6;
inline constexpr uint64_t kFinalised = 1U << 7;

inline constexpr int kShapeShift = 8;
inline constexpr uint64_t kShapeMask = 0xffffff00;
inline constexpr int kCollectorShift = 32;
inline constexpr uint64_t kOneCount = uint64_t{1} << kCollectorShift;

constexpr uint64_t For(ShapeId shape) { return uint64_t{shape} << kShapeShift | kValid; }
constexpr ShapeId ShapeIn(uint64_t word) { return static_cast<uint32_t>(word) >> kShapeShift; }

}  // namespace header

// What the heap hands to a constructor, which passes it on to Object.
struct Birth {
  uint64_t header;
};

// The first base of everything in the heap. Such types have no virtual functions.
class Object {
 public:
  explicit Object(Birth birth) : GC_data(birth.header) {}

  // Relaxed: each flag stands alone, and whatever publishes an object publishes its header.
  uint64_t header() const { return __atomic_load_n(&GC_data, __ATOMIC_RELAXED); }
  // Only where no other thread can be writing the header.
  void set_header(uint64_t word) { __atomic_store_n(&GC_data, word, __ATOMIC_RELAXED); }

  bool Has(uint64_t flags) const { return (header() & flags) != 0; }
  // Returns whether any of the flags was set already.
  bool Set(uint64_t flags) {
    return (__atomic_fetch_or(&GC_data, flags, __ATOMIC_SEQ_CST) & flags) != 0;
  }
  void Clear(uint64_t flags) { __atomic_fetch_and(&GC_data, ~flags, __ATOMIC_SEQ_CST); }
  // Returns the new header.
  uint64_t AddToHeader(uint64_t delta) {
    return __atomic_add_fetch(&GC_data, delta, __ATOMIC_SEQ_CST);
  }
  bool ReplaceHeader(uint64_t expected, uint64_t desired) {
    return __atomic_compare_exchange_n(&GC_data, &expected, desired, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
  }

  ShapeId shape_id() const { return header::ShapeIn(header()); }
  bool shared() const { return Has(header::kShared); }

 private:
  uint64_t GC_data;
};

inline uintptr_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <class T = Object>
T* At(uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

// A slot that a concurrent marker may be reading. The release pairs with the acquire in ReadSlot,
// so the marker that sees a new object also sees that it was allocated marked.
inline void WriteSlot(Object** slot, Object* value) {
  __atomic_store_n(slot, value, __ATOMIC_RELEASE);
}
inline Object* ReadSlot(Object* const* slot) { return __atomic_load_n(slot, __ATOMIC_ACQUIRE); }

}  // namespace gclab
