#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/spaces/large_space.h"
#include "heap/spaces/region_space.h"

namespace gclab {

// One thread's young objects. They lie in the holes of a few region blocks that the thread keeps,
// and so keeps in its cache. A young object is not in the live map: a survivor is either copied out
// or entered there, which promotes it in place. Whatever is not entered is a hole again.
class Nursery {
 public:
  Nursery(RegionSpace& region, LargeSpace& large, const LiveMap& live)
      : region_(region), large_(large), live_(live) {}

  // A hole of at least `size` bytes, or an empty range if the heap has no more.
  Range TakeHole(Mobility mobility, size_t size);
  // Notes what was allocated from a hole.
  void Record(const BumpBuffer& buffer);
  void* AllocateLarge(size_t size);

  // How much of the nursery has been gone through, and the bytes of the objects in that.
  size_t consumed() const { return consumed_; }
  size_t allocated() const { return allocated_; }
  size_t block_bytes() const {
    return (lanes_[0].blocks.size() + lanes_[1].blocks.size()) * kBlockBytes;
  }

  bool Holds(const Object* object) const {
    return std::ranges::any_of(used_, [&](Range row) { return row.Contains(AddressOf(object)); });
  }

  // Appends the objects that the words point into, or just past. Reorders the words.
  void Resolve(std::vector<uintptr_t>& words, std::vector<Object*>& found);

  // Calls `visit(Object*)` on each small object that has not been promoted.
  template <class Visit>
  void ForEachYoung(Visit&& visit) const {
    for (const Range range : used_) {
      ForEachObjectIn(range.begin, range.end, [&](Object* object, size_t size) {
        if (size <= kMaxSmallBytes && !object->Has(header::kOld)) visit(object);
      });
    }
  }

  // Promotes every object, dead or alive, which costs a fraction of tracing them.
  void PromoteAll();

  // After the survivors are promoted: frees the rest, and keeps at most `keep_bytes` of the blocks
  // that are still nearly empty.
  void Reset(size_t keep_bytes);

 private:
  struct Lane {
    std::vector<uintptr_t> blocks;
    size_t entered = 0;
    HoleCursor cursor;
  };

  void AddRow(Range row);
  void ResetLane(Mobility mobility, size_t keep_bytes);

  RegionSpace& region_;
  LargeSpace& large_;
  const LiveMap& live_;
  std::array<Lane, 2> lanes_;
  // Each is a row of objects.
  std::vector<Range> used_;
  Range span_;  // From the lowest row to the highest.
  std::vector<Object*> large_objects_;
  size_t consumed_ = 0;
  size_t allocated_ = 0;
};

}  // namespace gclab
