#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heap/root_set.h"
#include "heap/spaces/live_map.h"
#include "heap/spaces/region_space.h"
#include "heap/workers.h"

namespace gclab {

// Slides a region space's movable objects together, in parallel, around those that are pinned.
//
// The objects that start in one chunk of the live map move as a unit, and a table holds where each
// unit goes. An object's new address is that plus the live bytes before it in the chunk, so no
// header is needed, and one pass both updates references and moves. A chunk with a pinned object
// stays. Each worker slides a stretch of blocks into itself, and needs no spare memory.
class Compactor {
 public:
  Compactor(PageArena& arena, const LiveMap& live, Workers& workers)
      : arena_(arena),
        live_(live),
        workers_(workers),
        destinations_(arena.NewSideTable<uintptr_t>(LiveMap::kChunkBytes)) {}

  // After marking. Leaves the live map describing the new places, ready for a sweep. Blocks that
  // are nearly full are left alone, unless `thorough`. Returns the bytes moved.
  size_t Compact(const RegionSpace& space, const RootSet& roots, bool thorough);

 private:
  // In the table, these two mean that the chunk stays.
  static constexpr uintptr_t kUnplanned = 0;
  static constexpr uintptr_t kPinnedChunk = 1;

  class Planner;

  Object* Forward(Object* object) const {
    const uintptr_t unit = destinations_[live_.Chunk(AddressOf(object))];
    return unit <= kPinnedChunk ? object : At(unit + live_.LiveBytesBefore(AddressOf(object)));
  }
  // Updates the block's references and moves its objects. Returns the bytes moved.
  size_t Relocate(uintptr_t block) const;

  PageArena& arena_;
  const LiveMap& live_;
  Workers& workers_;
  uintptr_t* destinations_;
};

}  // namespace gclab
