#pragma once

#include <concepts>
#include <cstddef>

#include "shapes/object.h"

namespace gclab {

// Every strong load comes through here. Fill it in to rebuild the workloads with a load barrier.
inline Object* LoadStrong(Object* const& slot) { return slot; }

// A reference on its way into a new object. Only a mutator makes one.
template <class T>
class Initial {
 private:
  template <class>
  friend class Field;
  friend class Thread;

  explicit Initial(Object* target) : target_(target) {}

  Object* target_;
};

// A reference in a shaped object. It has no assignment: Mutator::Store writes it, with the barrier.
template <class T>
class Field {
 public:
  using Target = T;

  Field() = default;
  Field(std::nullptr_t) {}
  template <std::derived_from<T> U>
  Field(Initial<U> initial) : target_(initial.target_) {}
  Field& operator=(const Field&) = delete;

  // The pointer expires at the thread's next poll, or when this field is overwritten.
  T* get() const { return static_cast<T*>(LoadStrong(target_)); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return target_ != nullptr; }

  Object** slot() { return &target_; }

 private:
  // Private, as a copy would be a reference that no collector was told of.
  Field(const Field&) = default;

  Object* target_ = nullptr;
};

// A reference inside a custom-scanned container, which may copy and move it freely.
// Edit::Add makes one, and Edit::Remove must be told when it goes.
template <class T>
class Edge {
 public:
  using Target = T;

  Edge() = default;
  template <std::derived_from<T> U>
  Edge(Edge<U> other) : target_(other.get()) {}

  T* get() const { return static_cast<T*>(LoadStrong(target_)); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return target_ != nullptr; }

  Object** slot() { return &target_; }

 private:
  friend class Edit;

  explicit Edge(Object* target) : target_(target) {}

  Object* target_ = nullptr;
};

template <class>
inline constexpr bool kIsField = false;
template <class T>
inline constexpr bool kIsField<Field<T>> = true;

}  // namespace gclab
