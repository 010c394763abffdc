#include "shapes/shape.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <utility>

#include "shapes/errors.h"

namespace gclab {

Layout layout_table[kMaxShapes];

namespace {

constexpr size_t kMaskedBytes = Layout::kMaskedWords * kGranule;

const Shape* shape_table[kMaxShapes];
// Id 0 is never used, so zeroed memory is no object.
std::atomic<ShapeId> next_id = 1;
std::mutex registration;

void CheckOffsets(const Shape& shape, std::vector<uint32_t>& offsets, size_t first, size_t end) {
  std::ranges::sort(offsets);
  for (const uint32_t offset : offsets) {
    if (offset % kGranule != 0 || offset < first || offset + kGranule > end) {
      throw UsageError("shape '" + shape.name + "' has a reference at offset " +
                       std::to_string(offset) + ", which is not a word of its fields");
    }
  }
  if (std::ranges::adjacent_find(offsets) != offsets.end()) {
    throw UsageError("shape '" + shape.name + "' lists a reference twice");
  }
}

void Normalise(Shape& shape) {
  if (shape.size > std::numeric_limits<uint32_t>::max() - kGranule ||
      shape.element_size > std::numeric_limits<uint16_t>::max()) {
    throw UsageError("shape '" + shape.name + "' is over 4 GiB, or has elements over 64 KiB");
  }
  if (!shape.element_references.empty() && shape.element_size % kGranule != 0) {
    throw UsageError("shape '" + shape.name + "' has elements that are not whole words");
  }
  shape.size = std::max(RoundUp(shape.size, kGranule), kMinObjectBytes);
  const bool varray = shape.element_size != 0;
  CheckOffsets(shape, shape.references, varray ? kMinObjectBytes : kGranule, shape.size);
  CheckOffsets(shape, shape.element_references, 0, shape.element_size);
  shape.ends_in_array |= varray;
  // The registry of special objects holds bare addresses.
  shape.immobile |= shape.finalise != nullptr || shape.destroy != nullptr || shape.ephemeron;
}

Layout Condense(const Shape& shape) {
  const bool custom = shape.scan != nullptr;
  const bool elements = !shape.element_references.empty();
  const bool irregular = custom || (elements && shape.element_size != kGranule) ||
                         (!shape.references.empty() && shape.references.back() >= kMaskedBytes);
  Layout layout = {.mask = 0,
                   .reversed_mask = 0,
                   .size = static_cast<uint32_t>(shape.size),
                   .element_size = static_cast<uint16_t>(shape.element_size),
                   .flags = 0,
                   .contents = Layout::kLeaf};
  if (!irregular) {
    for (const uint32_t offset : shape.references) {
      layout.mask |= 1U << offset / kGranule;
      layout.reversed_mask |= 1U << (Layout::kMaskedWords - 1 - offset / kGranule);
    }
  }
  if (shape.immobile) layout.flags |= Layout::kImmobile;
  if (shape.ends_in_array) layout.flags |= Layout::kEndsInArray;
  if (custom || shape.changeable) layout.flags |= Layout::kGuarded;
  if (elements && !irregular) layout.flags |= Layout::kReferenceArray;
  if (irregular) layout.flags |= Layout::kIrregular;
  if (shape.ephemeron) layout.flags |= Layout::kEphemeron;
  if (elements || shape.changeable || !shape.references.empty()) layout.contents = Layout::kPlain;
  if (custom) layout.contents = Layout::kCustom;
  return layout;
}

}  // namespace

ShapeId RegisterShape(Shape shape) {
  Normalise(shape);
  const std::lock_guard lock(registration);
  const ShapeId id = next_id;
  if (id == kMaxShapes) throw UsageError("more than " + std::to_string(id - 1) + " shapes");
  layout_table[id] = Condense(shape);
  shape_table[id] = new Shape(std::move(shape));
  next_id = id + 1;
  return id;
}

bool IsShape(ShapeId id) { return id != 0 && id < next_id; }

const Shape& ShapeWithId(ShapeId id) { return *shape_table[id]; }

}  // namespace gclab
