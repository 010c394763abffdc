#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "heap/heap.h"
#include "heap/mutator.h"

namespace gclab {

// One external root count. It may live anywhere but in a heap object, and be dropped by any thread
// that may use its target, attached or not. Its target stays in place.
template <class T>
class Root {
 public:
  Root() = default;
  template <Reference R>
  Root(Thread& thread, const R& reference)
      : heap_(thread.heap().weak_self()), target_(Raw(reference)) {
    thread.AddRoot(target_);
  }
  Root(Root&& other) noexcept { Swap(other); }
  Root& operator=(Root other) noexcept {
    Swap(other);
    return *this;
  }
  ~Root() {
    if (target_ == nullptr) return;
    if (const auto heap = heap_.lock()) heap->DropRoot(target_);
  }

  T* get() const { return target_; }
  T* operator->() const { return target_; }
  explicit operator bool() const { return target_ != nullptr; }

 private:
  void Swap(Root& other) noexcept {
    heap_.swap(other.heap_);
    std::swap(target_, other.target_);
  }

  std::weak_ptr<Heap> heap_;
  T* target_ = nullptr;
};

template <Reference R>
Root(Thread&, const R&) -> Root<TargetOf<R>>;

// A growing list of references for use outside the stack. Unlike a Root's target, they may move.
template <class T>
class RootedVector {
 public:
  size_t size() const { return array_ ? array_->size() : 0; }
  // The pointer expires at the thread's next poll.
  T* operator[](size_t index) const {
    if (!array_) ThrowOutOfRange(index, 0);
    return (*array_.get())[index].get();
  }

  template <class U, RootStyle kStyle>
  void Push(Mutator& mutator, const Local<U, kStyle>& value) {
    const size_t used = size();
    if (!array_ || used == array_->capacity()) {
      const auto larger = mutator.NewVarray<Field<T>>(used, std::max<size_t>(2 * used, 6));
      if (array_) mutator.CopyElements(larger, 0, array_, 0, used);
      array_ = Root(mutator, larger);
    }
    mutator.Resize(array_, used + 1);
    mutator.Store(array_, used, value);
  }

  template <class V>
  void Set(Mutator& mutator, size_t index, const V& value) {
    if (!array_) ThrowOutOfRange(index, 0);
    mutator.Store(array_, index, value);
  }

  void Truncate(Mutator& mutator, size_t used) {
    if (used < size()) mutator.Resize(array_, used);
  }

 private:
  Root<Varray<Field<T>>> array_;
};

}  // namespace gclab
