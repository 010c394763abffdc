#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "shapes/ephemeron.h"
#include "shapes/scanner.h"
#include "shapes/shape.h"
#include "shapes/varray.h"

// An object's size and slots, read from its shape.
namespace gclab {

inline size_t SizeOf(const Object* object, const Layout& layout) {
  if (layout.element_size == 0) [[likely]]
    return layout.size;
  const size_t capacity = static_cast<const VarrayBase*>(object)->capacity();
  return layout.size + RoundUp(capacity * layout.element_size, kGranule);
}

inline size_t SizeOf(const Object* object) { return SizeOf(object, LayoutOf(object)); }

inline Object** WordsOf(Object* object) { return reinterpret_cast<Object**>(object); }

// Null for any other object.
inline Ephemeron* AsEphemeron(Object* object) {
  return LayoutOf(object).Is(Layout::kEphemeron) ? static_cast<Ephemeron*>(object) : nullptr;
}

// For a layout that is a kReferenceArray.
inline std::span<Object*> ElementSlots(Object* object, const Layout& layout) {
  return {WordsOf(object) + layout.size / kGranule, static_cast<VarrayBase*>(object)->size()};
}

// Reports every strong reference of any object. Slower than ForEachSlot, but keeps tagged and bare
// references apart.
void ScanObject(Object* object, Scanner& scanner);
// The same without the custom scanner.
void ScanDescribedSlots(Object* object, Scanner& scanner);

// From the last field to the first, so that a stack of work pops them in order.
template <class Visit>
[[gnu::always_inline]] inline void ForEachMaskedSlot(Object* object, uint32_t reversed_mask,
                                                     Visit&& visit) {
  Object** last = WordsOf(object) + Layout::kMaskedWords - 1;
  for (; reversed_mask != 0; reversed_mask &= reversed_mask - 1) {
    visit(last - static_cast<unsigned>(std::countr_zero(reversed_mask)));
  }
}

// Calls `visit(Object**)` on each strong slot, null ones too.
template <class Visit>
[[gnu::always_inline]] inline void ForEachSlot(Object* object, const Layout& layout,
                                               Visit&& visit) {
  ForEachMaskedSlot(object, layout.reversed_mask, visit);
  if (!layout.Is(Layout::kReferenceArray | Layout::kIrregular)) [[likely]]
    return;
  if (layout.Is(Layout::kReferenceArray)) {
    for (Object*& slot : ElementSlots(object, layout)) visit(&slot);
  } else {
    SlotScanner scanner(visit);
    ScanObject(object, scanner);
  }
}

// The same, and an ephemeron's key and value.
template <class Visit>
void ForEachSlotEvenWeak(Object* object, const Layout& layout, Visit&& visit) {
  ForEachSlot(object, layout, visit);
  if (layout.Is(Layout::kEphemeron)) [[unlikely]] {
    visit(&static_cast<Ephemeron*>(object)->key);
    visit(&static_cast<Ephemeron*>(object)->value);
  }
}

// Copies an object to a place that is apart from it, or lower.
[[gnu::always_inline]] inline void CopyDown(Object* to, const Object* from, size_t size) {
  constexpr size_t kPiece = kMinObjectBytes;
  auto* target = reinterpret_cast<std::byte*>(to);
  const auto* source = reinterpret_cast<const std::byte*>(from);
  if (size > 2 * kPiece) {
    std::memmove(target, source, size);
    return;
  }
  // Most objects are this small, and two overlapping pieces cost less than the call.
  std::array<std::byte, kPiece> last;
  std::memcpy(last.data(), source + size - kPiece, kPiece);
  std::memmove(target, source, kPiece);
  std::memcpy(target + size - kPiece, last.data(), kPiece);
}

// Calls `visit(Object*, size)` on objects that lie end to end. It may overwrite the one it is
// given.
template <class Visit>
void ForEachObjectIn(uintptr_t begin, uintptr_t end, Visit&& visit) {
  while (begin < end) {
    const size_t size = SizeOf(At(begin));
    visit(At(begin), size);
    begin += size;
  }
}

// The object that holds `address`, among those that lie end to end from `begin`.
Object* ObjectContaining(uintptr_t begin, uintptr_t address);

}  // namespace gclab
