#pragma once

#include <cstdint>

#include "shapes/object.h"
#include "shapes/shape.h"

namespace gclab {

class Pmc;

// The part of a vtable that the heap knows. A runtime derives its own from this.
struct PmcVtable {
  const char* name;
  // Runs as the PMC's finaliser.
  void (*destroy)(Mutator&, Pmc&) = nullptr;
};

// Five words that never move: GC_data, variable_data, flags, vtable, sync_data. The shape in
// GC_data tells whether variable_data is a small value or a reference to a body.
class Pmc : public Object {
 public:
  static const uint64_t kValueHeader;
  static const uint64_t kBodyHeader;

  Pmc(Birth birth, const PmcVtable& type, uint64_t value) : Object(birth), vtable_(&type) {
    variable_data_.value = value;
  }
  Pmc(Birth birth, const PmcVtable& type, Object* body) : Object(birth), vtable_(&type) {
    variable_data_.body = body;
  }

  bool has_body() const { return shape_id() == header::ShapeIn(kBodyHeader); }
  uint64_t value() const { return variable_data_.value; }
  // The pointer expires at the next poll, unless the thread holds this PMC.
  template <class T = Object>
  T* body() const {
    return static_cast<T*>(variable_data_.body);
  }
  // Only for a PMC that has no body. Mutator::Become changes between the two.
  void set_value(uint64_t value) { variable_data_.value = value; }

  // The type's own, to use as it likes.
  uint64_t& flags() { return flags_; }
  uint64_t flags() const { return flags_; }

  template <class Vtable = PmcVtable>
  const Vtable& vtable() const {
    return *static_cast<const Vtable*>(vtable_);
  }

  // Zero while unshared; then a lock and its owner. For a thread, its safepoint record.
  uintptr_t& sync_data() { return sync_data_; }

 private:
  friend class Thread;

  union {
    uint64_t value;
    Object* body;
  } variable_data_;
  uint64_t flags_ = 0;
  const PmcVtable* vtable_;
  uintptr_t sync_data_ = 0;
};

static_assert(sizeof(Pmc) == 5 * kGranule);

inline bool IsPmc(const Object* object) {
  const uint64_t word = header::For(object->shape_id());
  return word == Pmc::kValueHeader || word == Pmc::kBodyHeader;
}

}  // namespace gclab
