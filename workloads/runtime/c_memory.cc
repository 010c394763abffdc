#include "workloads/runtime/c_memory.h"

#include <cstdlib>

#include "absl/strings/str_format.h"

namespace gclab::runtime::felix {
namespace {

template <class Visit>
void ForEachTarget(void* address, const CShape& shape, size_t length, Visit visit) {
  for (size_t index = 0; index < length && !shape.references.empty(); ++index) {
    for (const size_t offset : shape.references) {
      if (Object* target = *At<Object*>(AddressOf(address) + index * shape.size + offset))
        visit(target, index);
    }
  }
}

void RequireRooted(Mutator& m, void* address, const CShape& shape, size_t length,
                   const char* verb) {
  ForEachTarget(address, shape, length, [&](Object* target, size_t index) {
    if (m.heap().root_table().Contains(target)) return;
    throw RuntimeError(absl::StrFormat(
        "cannot %s C memory: element %d holds a reference with no root count", verb, index));
  });
}

}  // namespace

Local<CMemory> CMemory::Adopt(Mutator& m, void* address, const CShape& shape, size_t length) {
  for (const size_t offset : shape.references) {
    if ((offset | shape.size) % kGranule != 0 || offset >= shape.size)
      throw RuntimeError("a C shape has a reference that is not one of its words");
  }
  auto memory = m.New<CMemory>(&shape);
  memory->Acquire(m, address, length);
  return memory;
}

CMemory::~CMemory() { std::free(address_); }

void CMemory::Scan(Scanner& scanner) {
  ForEachTarget(address_, *shape_, length_,
                [&](Object* target, size_t /*index*/) { scanner.Bare(target); });
}

void* CMemory::At(size_t index) const {
  if (address_ == nullptr) throw RuntimeError("the memory has been released to C");
  if (index >= length_)
    throw RuntimeError(
        absl::StrFormat("index out of range: %d, in C memory of %d elements", index, length_));
  return static_cast<char*>(address_) + index * shape_->size;
}

Object** CMemory::SlotAt(size_t index, size_t reference) const {
  if (reference >= shape_->references.size())
    throw RuntimeError("index out of range: the C shape has no such reference");
  return gclab::At<Object*>(AddressOf(At(index)) + shape_->references[reference]);
}

void CMemory::Store(Mutator& m, size_t index, size_t reference, Object* target) {
  Object** slot = SlotAt(index, reference);
  Edit edit(m, this);
  edit.Remove(std::exchange(*slot, edit.AddBare(target).get()));
}

void* CMemory::Lend(Mutator& m) {
  if (address_ == nullptr) throw RuntimeError("the memory has been released to C");
  m.AddRoot(this);
  return address_;
}

void* CMemory::Release(Mutator& m) {
  if (address_ == nullptr) throw RuntimeError("the memory has been released to C");
  RequireRooted(m, address_, *shape_, length_, "release");
  Edit edit(m, this);
  ForEachTarget(address_, *shape_, length_,
                [&](Object* target, size_t /*index*/) { edit.Remove(target); });
  length_ = 0;
  charge_.reset();
  return std::exchange(address_, nullptr);
}

void CMemory::Acquire(Mutator& m, void* address, size_t length) {
  if (address_ != nullptr || address == nullptr)
    throw RuntimeError("only released C memory can be acquired, at an address that is not null");
  RequireRooted(m, address, *shape_, length, "acquire");
  Edit edit(m, this);
  charge_.emplace(m, length * shape_->size);
  ForEachTarget(address, *shape_, length,
                [&](Object* target, size_t /*index*/) { edit.AddBare(target); });
  address_ = address;
  length_ = length;
}

}  // namespace gclab::runtime::felix
