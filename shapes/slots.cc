#include "shapes/slots.h"

namespace gclab {

void ScanDescribedSlots(Object* object, Scanner& scanner) {
  const Shape& shape = ShapeOf(object);
  const uintptr_t base = AddressOf(object);
  for (const uint32_t offset : shape.references) scanner.Slot(At<Object*>(base + offset));
  if (!shape.element_references.empty()) {
    const size_t used = static_cast<VarrayBase*>(object)->size();
    for (size_t index = 0; index < used; ++index) {
      const uintptr_t element = base + shape.size + index * shape.element_size;
      for (const uint32_t offset : shape.element_references) {
        scanner.Slot(At<Object*>(element + offset));
      }
    }
  }
}

void ScanObject(Object* object, Scanner& scanner) {
  ScanDescribedSlots(object, scanner);
  if (const auto scan = ShapeOf(object).scan) scan(object, scanner);
}

Object* ObjectContaining(uintptr_t begin, uintptr_t address) {
  while (true) {
    const ShapeId shape = At(begin)->shape_id();
    const Layout& layout = layout_table[shape];
    const size_t size = SizeOf(At(begin), layout);
    // Along a run of one shape the next address does not wait for a load, so the walk pipelines.
    do {
      if (address < begin + size) return At(begin);
      begin += size;
    } while (layout.element_size == 0 && At(begin)->shape_id() == shape);
  }
}

}  // namespace gclab
