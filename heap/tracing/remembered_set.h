#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "heap/address_set.h"
#include "heap/collector.h"
#include "heap/tracing/busy_containers.h"
#include "shapes/slots.h"

namespace gclab {

inline bool IsYoung(const Object* object) {
  return object != nullptr && !object->Has(header::kOld);
}

// One thread's references to its young objects, from old objects and from root counts.
class RememberedSet {
 public:
  void Record(const Write& write) {
    if (write.slot == nullptr) {
      if (write.holder == nullptr || !busy.Admit(write.holder)) RecordUnslotted(write);
    } else if (IsYoung(write.new_value)) {
      // A stack or a table is often written in the same few places.
      Object**& last = recent_slots_[AddressOf(write.slot) / kGranule % recent_slots_.size()];
      if (std::exchange(last, write.slot) == write.slot) return;
      // A PMC's slot may stop being a reference, and one in owned memory may be freed.
      const bool lasting = !LayoutOf(write.holder).Is(Layout::kGuarded) ||
                           (!IsPmc(write.holder) &&
                            AddressOf(write.slot) - AddressOf(write.holder) < SizeOf(write.holder));
      if (lasting) {
        slots.push_back(write.slot);
      } else {
        // Owned memory may change hands.
        if (!IsPmc(write.holder)) last = nullptr;
        holders.push_back(write.holder);
      }
      if (slots.size() + holders.size() > prune_at_) [[unlikely]]
        Prune();
    }
  }

  // Targets whose slots cannot be found without scanning a whole container. They are promoted in
  // place, unless every such reference has gone again.
  template <class Visit>
  void ForEachUnslotted(Visit visit) const {
    for (Object* target : recent_) {
      if (target != nullptr) visit(target);
    }
    for (const auto& entry : unslotted_) visit(entry.first);
  }

  void Clear() {
    slots.clear();
    holders.clear();
    busy.Clear();
    recent_.fill(nullptr);
    recent_slots_.fill(nullptr);
    if (!unslotted_.empty()) unslotted_.clear();
    prune_at_ = kFirstPrune;
  }

  std::vector<Object**> slots;
  std::vector<Object*> holders;
  BusyContainers busy;

 private:
  static constexpr size_t kFirstPrune = size_t{1} << 16;

  Object*& RecentFor(const Object* target) {
    return recent_[AddressOf(target) / kMinObjectBytes % recent_.size()];
  }

  void RecordUnslotted(const Write& write) {
    if (IsYoung(write.new_value)) {
      if (Object* evicted = std::exchange(RecentFor(write.new_value), write.new_value))
        ++unslotted_[evicted];
    }
    if (!IsYoung(write.old_value)) return;
    if (Object*& recent = RecentFor(write.old_value); recent == write.old_value) {
      recent = nullptr;
      return;
    }
    const auto found = unslotted_.find(write.old_value);
    if (found != unslotted_.end() && --found->second == 0) unslotted_.erase(found);
  }

  // Telling every repeated store would cost a look at the old value, so most are dropped late.
  void Prune() {
    const auto keep_distinct = [](auto& entries) {
      AddressSet seen;
      std::erase_if(entries, [&](const void* entry) { return !seen.Insert(entry); });
    };
    keep_distinct(slots);
    keep_distinct(holders);
    prune_at_ = std::max(kFirstPrune, 8 * (slots.size() + holders.size()));
  }

  std::array<Object**, 256> recent_slots_{};
  // Each entry is one reference. Most leave a short queue before they need to be counted.
  std::array<Object*, 128> recent_{};
  absl::flat_hash_map<Object*, size_t> unslotted_;
  size_t prune_at_ = kFirstPrune;
};

}  // namespace gclab
