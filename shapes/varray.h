#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "shapes/object.h"

namespace gclab {

// The two counts that follow the header of every varray. Only used elements are scanned, finalised
// or destroyed.
class VarrayBase : public Object {
 public:
  static constexpr size_t kMaxCapacity = std::numeric_limits<uint32_t>::max();

  VarrayBase(Birth birth, size_t used, size_t capacity)
      : Object(birth),
        used_(static_cast<uint32_t>(used)),
        capacity_(static_cast<uint32_t>(capacity)) {}

  // The acquire pairs with the release in set_size: a marker never reads an unbuilt element.
  size_t size() const { return __atomic_load_n(&used_, __ATOMIC_ACQUIRE); }
  size_t capacity() const { return capacity_; }

 private:
  friend class Thread;

  void set_size(size_t used) {
    __atomic_store_n(&used_, static_cast<uint32_t>(used), __ATOMIC_RELEASE);
  }

  uint32_t used_;
  uint32_t capacity_;
};

// An element is a Field, plain data, or a struct with a kShape.
template <class E>
class Varray : public VarrayBase {
 public:
  using Element = E;
  using VarrayBase::VarrayBase;

  E* data() { return reinterpret_cast<E*>(this + 1); }
  const E* data() const { return reinterpret_cast<const E*>(this + 1); }
  std::span<E> elements() { return {data(), size()}; }

  // These throw MisuseError past the used elements.
  E& operator[](size_t index) { return data()[Checked(index)]; }
  const E& operator[](size_t index) const { return data()[Checked(index)]; }

 private:
  size_t Checked(size_t index) const;
};

[[noreturn]] void ThrowOutOfRange(size_t index, size_t size);

template <class E>
size_t Varray<E>::Checked(size_t index) const {
  if (index >= size()) [[unlikely]]
    ThrowOutOfRange(index, size());
  return index;
}

}  // namespace gclab
