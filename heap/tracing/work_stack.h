#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "shapes/object.h"

namespace gclab {

// Objects that wait to be scanned. A hot loop reserves room once, and keeps `top` in a register.
class WorkStack {
 public:
  WorkStack() = default;
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  Object** bottom() { return storage_.get(); }
  size_t size() const { return static_cast<size_t>(top - storage_.get()); }
  bool empty() const { return top == storage_.get(); }

  void Reserve(size_t more) {
    const size_t used = size();
    if (used + more <= capacity_) [[likely]] return;
    capacity_ = 2 * (used + more);
    // Not zeroed, so that room which is reserved and never used costs no page.
    auto larger = std::make_unique_for_overwrite<Object*[]>(capacity_);
    std::copy(bottom(), top, larger.get());
    storage_ = std::move(larger);
    top = storage_.get() + used;
  }

  void Push(Object* object) {
    Reserve(1);
    *top++ = object;
  }
  Object* Pop() { return *--top; }

  // Removes the oldest entries, which in a depth-first trace lead to the most work.
  std::vector<Object*> TakeBottom(size_t count) {
    std::vector<Object*> taken(bottom(), bottom() + count);
    top = std::copy(bottom() + count, top, bottom());
    return taken;
  }

  Object** top = nullptr;

 private:
  std::unique_ptr<Object*[]> storage_;
  size_t capacity_ = 0;
};

}  // namespace gclab
