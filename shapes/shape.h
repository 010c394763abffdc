#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "shapes/object.h"
#include "shapes/scanner.h"

namespace gclab {

class Mutator;

// All that the heap knows of a type. shape_of.h derives one from a struct; a program that learns
// its types at run time fills one in.
struct Shape {
  std::string name;
  // With the header, and without a varray's elements.
  size_t size = kMinObjectBytes;
  // Byte offsets, each that of a whole word.
  std::vector<uint32_t> references = {};
  // Not zero for a varray.
  size_t element_size = 0;
  std::vector<uint32_t> element_references = {};
  // Reports the references that offsets cannot describe.
  void (*scan)(Object*, Scanner&) = nullptr;
  void (*finalise)(Object*, Mutator&) = nullptr;
  void (*destroy)(Object*) = nullptr;
  bool immobile = false;
  // A pointer just past the end of the object keeps it alive.
  bool ends_in_array = false;
  // The object may swap this shape for another of the same size, inside an edit guard.
  bool changeable = false;
  bool ephemeron = false;
};

// What tracing needs of a shape, four to a cache line.
struct Layout {
  enum Flag : uint8_t {
    kImmobile = 1U << 0,
    kEndsInArray = 1U << 1,
    // Changes inside an edit guard, so a concurrent marker must claim it.
    kGuarded = 1U << 2,
    // Each element is one reference.
    kReferenceArray = 1U << 3,
    // Has references that neither `mask` nor kReferenceArray describes.
    kIrregular = 1U << 4,
    kEphemeron = 1U << 5,
  };
  // How much scanning an object needs. A collector may keep the three apart.
  enum Contents : uint8_t { kLeaf, kPlain, kCustom };

  bool Is(unsigned any) const { return (flags & any) != 0; }

  static constexpr size_t kMaskedWords = 32;

  // Bit i: word i is a reference. The second is the same with its bits reversed, since finding the
  // lowest set bit is several times quicker than the highest on some processors.
  uint32_t mask;
  uint32_t reversed_mask;
  uint32_t size;
  uint16_t element_size;
  uint8_t flags;
  Contents contents;
};

inline constexpr size_t kMaxShapes = size_t{1} << 20;

// Shapes last as long as the process, and serve all its heaps. Throws UsageError for a shape that
// makes no sense, or past kMaxShapes.
ShapeId RegisterShape(Shape shape);
bool IsShape(ShapeId id);
const Shape& ShapeWithId(ShapeId id);
inline const Shape& ShapeOf(const Object* object) { return ShapeWithId(object->shape_id()); }

// Indexed by id. Entries never change once registered.
extern Layout layout_table[kMaxShapes];

inline const Layout& LayoutIn(uint64_t word) { return layout_table[header::ShapeIn(word)]; }
inline const Layout& LayoutOf(const Object* object) { return LayoutIn(object->header()); }

}  // namespace gclab
