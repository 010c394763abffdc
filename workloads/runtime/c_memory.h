#pragma once

#include <vector>

#include "workloads/runtime/types.h"

namespace gclab::runtime::felix {

// The layout of a C struct. It must outlive the heap.
struct CShape {
  size_t size;
  std::vector<size_t> references = {};  // Offsets of words that are null or heap objects.
};

// An array from malloc that the collector owns: its references are traced, and it is freed when
// this object dies. C may read those references, so their targets never move.
class CMemory : public Object {
 public:
  // Whatever the memory already refers to must have a root count.
  static Local<CMemory> Adopt(Mutator& m, void* address, const CShape& shape, size_t length);

  CMemory(Birth birth, const CShape* shape) : Object(birth), shape_(shape) {}
  ~CMemory();
  void Scan(Scanner& scanner);

  // These throw past the length, or once the memory is released.
  void* At(size_t index) const;
  // `reference` counts along the shape's.
  Object* Load(size_t index, size_t reference) const { return *SlotAt(index, reference); }
  void Store(Mutator& m, size_t index, size_t reference, Object* target);

  // C may keep the address until Return, whatever else holds this object.
  void* Lend(Mutator& m);
  void Return(Mutator& m) { m.RemoveRoot(this); }

  // C owns the memory until Acquire. Both throw if it holds a reference with no root count.
  void* Release(Mutator& m);
  void Acquire(Mutator& m, void* address, size_t length);

 private:
  Object** SlotAt(size_t index, size_t reference) const;

  const CShape* shape_;
  void* address_ = nullptr;
  size_t length_ = 0;
  std::optional<OwnedCharge> charge_;
};

}  // namespace gclab::runtime::felix
