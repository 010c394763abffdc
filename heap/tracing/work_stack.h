#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "shapes/object.h"

namespace gclab {

// Objects or slots that wait to be scanned. A hot loop reserves room once, and keeps `top` in a
// register.
template <class Entry = Object*>
class WorkStack {
 public:
  WorkStack() = default;
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  Entry* bottom() { return storage_.get(); }
  size_t size() const { return static_cast<size_t>(top - storage_.get()); }
  bool empty() const { return top == storage_.get(); }

  // Past this, fewer than `room` entries are free.
  Entry* limit(size_t room) { return storage_.get() + capacity_ - room; }

  void Reserve(size_t more) {
    const size_t used = size();
    if (used + more <= capacity_) [[likely]]
      return;
    capacity_ = 2 * (used + more);
    // Not zeroed, so that room which is reserved and never used costs no page.
    auto larger = std::make_unique_for_overwrite<Entry[]>(capacity_);
    std::copy(bottom(), top, larger.get());
    storage_ = std::move(larger);
    top = storage_.get() + used;
  }

  void Push(Entry entry) {
    Reserve(1);
    *top++ = entry;
  }
  Entry Pop() { return *--top; }

  // Removes the oldest entries, which in a depth-first trace lead to the most work.
  std::vector<Entry> TakeBottom(size_t count) {
    std::vector<Entry> taken(bottom(), bottom() + count);
    top = std::copy(bottom() + count, top, bottom());
    return taken;
  }

  Entry* top = nullptr;

 private:
  std::unique_ptr<Entry[]> storage_;
  size_t capacity_ = 0;
};

}  // namespace gclab
