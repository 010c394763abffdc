#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "heap/root_set.h"
#include "heap/spaces/live_map.h"
#include "heap/tracing/mark_pool.h"
#include "heap/tracing/work_stack.h"
#include "heap/workers.h"

namespace gclab {

// One thread's share of marking into a live map.
//
// Edges are pushed without a look at their targets. They are popped in small groups, and each
// object and its marks are prefetched, so the marker rarely waits for memory. Two markers may both
// scan an object that they reach at once, which is harmless and spares a compare-and-swap.
class Marker {
 public:
  enum Mode : uint8_t {
    kAlone,
    kInParallel,
    kBesideMutators,  // Claims guarded objects.
    kAssisting,       // The same, but leaves custom scanners, which may be slow, to the collector.
  };

  Marker(const LiveMap& marks, MarkPool& pool) : marks_(marks), pool_(pool) {}

  void Load(const MarkPacket& packet);
  // Takes about `steps` steps, of an edge each. Returns whether its own work ran out.
  template <Mode kMode>
  bool Mark(size_t steps);
  bool has_work_to_share() const { return stack_.size() > 2 || !slices_.empty(); }
  // Hands what is left to the pool.
  void Unload();

  // The bytes marked since the last call.
  size_t TakeMarkedBytes() { return std::exchange(marked_bytes_, 0); }

 private:
  template <Mode kMode>
  void MarkBatch();
  template <Mode kMode>
  void MarkGroup(std::span<Object*> group);
  template <Mode kMode>
  void MarkUnusual(Object* object);
  void PushSlice();
  void ShareHalf();

  LiveMap marks_;
  MarkPool& pool_;
  WorkStack<> stack_;
  std::vector<std::span<Object*>> slices_;
  MarkPacket left_for_collector_;
  size_t marked_bytes_ = 0;
};

// The exact roots of a set whose conservative words have been resolved.
MarkPacket PacketOf(const RootSet& roots);

// Marks all that the packet reaches, with the world stopped.
void MarkInParallel(const LiveMap& marks, const MarkPacket& roots, Workers& workers);

}  // namespace gclab
