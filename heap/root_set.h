#pragma once

#include <cstdint>
#include <vector>

#include "shapes/object.h"

namespace gclab {

// What keeps objects alive from outside the heap.
struct RootSet {
  void Clear() {
    words.clear();
    slots.clear();
    pinned.clear();
    unfinished.clear();
  }

  // From stacks and registers. Each pins whatever it points into, if anything.
  std::vector<uintptr_t> words;
  // Handles, which may hold null, and which a moving collector updates.
  std::vector<Object**> slots;
  // Alive, and not to be moved: held PMCs and their bodies, and objects with root counts.
  std::vector<Object*> pinned;
  // Those of `pinned` whose constructors are running. They change without an edit guard.
  std::vector<Object*> unfinished;
};

}  // namespace gclab
