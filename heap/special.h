#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <utility>
#include <vector>

#include "shapes/shape.h"

namespace gclab {

// An object whose death matters: it has a finaliser or a destructor, or it is an ephemeron.
// Such objects never move.
struct Special {
  Object* object;
  uint32_t owner;  // The thread that made it.
};

// Runs a dead object's destructor, if it has one, and leaves nothing that could be scanned.
inline void Destroy(Object* object) {
  if (const auto destroy = ShapeOf(object).destroy) destroy(object);
  object->set_header(0);
}

using SpecialList = std::vector<Special>;

// The special objects that threads have handed over. Handing over a long list takes constant time,
// so that it can happen in a short pause.
class SpecialRegistry {
 public:
  // Leaves `list` empty.
  void Adopt(SpecialList& list) {
    constexpr size_t kShort = 256;
    if (list.empty()) return;
    const std::lock_guard lock(mutex_);
    if (list.size() < kShort && !lists_.empty() && lists_.back().size() < kShort) {
      lists_.back().insert(lists_.back().end(), list.begin(), list.end());
      list.clear();
    } else {
      lists_.push_back(std::exchange(list, {}));
    }
  }

  std::vector<SpecialList> TakeLists() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lists_, {});
  }

  static SpecialList Join(std::vector<SpecialList> lists) {
    if (lists.size() == 1) return std::move(lists.front());
    size_t total = 0;
    for (const SpecialList& list : lists) total += list.size();
    SpecialList all;
    all.reserve(total);
    for (SpecialList& list : lists)
      std::ranges::copy(std::exchange(list, {}), std::back_inserter(all));
    return all;
  }

  SpecialList TakeAll() { return Join(TakeLists()); }

 private:
  std::mutex mutex_;
  std::vector<SpecialList> lists_;
};

}  // namespace gclab
