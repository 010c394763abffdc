#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "heap/range.h"
#include "shapes/object.h"

namespace gclab {

class Heap;

// What one call of an object's custom scanner did.
struct ScanReport {
  struct Edge {
    bool operator==(const Edge&) const = default;

    uintptr_t slot;  // Zero for a bare value, or a copy on the stack.
    Object* target;
    bool bare;
  };

  // Calls the scanner, and no other part of the shape.
  static ScanReport Of(Heap& heap, Object* object);
  // `memory` is what the scanner must leave unchanged.
  static ScanReport Of(Object* object, const std::vector<Range>& memory);

  std::vector<Edge> edges;  // Without nulls.
  size_t stack_bytes = 0;   // The most that the scanner had used when it reported.
  uintptr_t written = 0;    // A word that differed during the scan or after it.
};

// A scanner that needs more than this follows a chain by recursion.
inline constexpr size_t kMaxScannerStack = 262144;

// The object, and the blocks that it has from an Owned allocator if the heap is being verified.
std::vector<Range> MemoryOf(Heap& heap, const Object* object);
// "offset 16", or "offset 8 of a 64-byte block that it owns". The object comes first in `memory`.
std::string PlaceIn(const std::vector<Range>& memory, uintptr_t address);

}  // namespace gclab
