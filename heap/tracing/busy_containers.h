#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "shapes/slots.h"

namespace gclab {

// Old containers that one thread edits so often that a scan costs less than the barrier does. They
// lose their old bit, which spares them the barrier, until the next minor collection scans them.
// They stay in the live map, and must be made old again before anything is traced.
class BusyContainers {
 public:
  // Counts an edit, and returns whether the container has now become one of these.
  bool Admit(Object* container) {
    if (std::exchange(last_edited_, container) != container) edits_ = 0;
    if (++edits_ != kBusyEdits || container->shared() || large_.contains(container)) return false;
    container->Clear(header::kOld);
    members_.push_back(container);
    return true;
  }

  bool empty() const { return members_.empty(); }
  bool Holds(const Object* object) const { return std::ranges::count(members_, object) != 0; }

  void MakeOld() const {
    for (Object* container : members_) container->Set(header::kOld);
  }

  // One that has been shared since holds nothing young.
  template <class Visit>
  void ForEachSlotInUnshared(Visit visit) {
    for (Object* container : members_) {
      if (container->shared()) continue;
      size_t slots = 0;
      ForEachSlot(container, LayoutOf(container), [&](Object** slot) {
        ++slots;
        visit(slot);
      });
      if (slots > kMaxSlots) large_.insert(container);
    }
  }

  void Clear() {
    members_.clear();
    last_edited_ = nullptr;
  }
  // Before old objects die or move.
  void ForgetSizes() { large_.clear(); }

 private:
  static constexpr size_t kBusyEdits = 256;
  static constexpr size_t kMaxSlots = 4 * kBusyEdits;

  std::vector<Object*> members_;
  // Only a scan tells a container's size. So a large one is scanned once between full collections.
  absl::flat_hash_set<Object*> large_;
  Object* last_edited_ = nullptr;
  size_t edits_ = 0;  // In a row, of that one.
};

}  // namespace gclab
