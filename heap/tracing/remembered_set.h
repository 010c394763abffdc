#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "heap/collector.h"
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
      RecordUnslotted(write);
    } else if (IsYoung(write.new_value)) {
      // A PMC's slot may stop being a reference, and one in owned memory may be freed.
      const bool lasting = !LayoutOf(write.holder).Is(Layout::kGuarded) ||
                           (!IsPmc(write.holder) &&
                            AddressOf(write.slot) - AddressOf(write.holder) < SizeOf(write.holder));
      if (lasting) {
        slots.push_back(write.slot);
      } else {
        holders.push_back(write.holder);
      }
      if (slots.size() + holders.size() > prune_at_) [[unlikely]]
        Prune();
    }
  }

  void Clear() {
    slots.clear();
    holders.clear();
    if (!unslotted.empty()) unslotted.clear();
    prune_at_ = kFirstPrune;
  }

  std::vector<Object**> slots;
  std::vector<Object*> holders;
  // Targets whose slots cannot be found without scanning a whole container. They are promoted in
  // place, unless every such reference has gone again.
  absl::flat_hash_map<Object*, size_t> unslotted;

 private:
  static constexpr size_t kFirstPrune = size_t{1} << 16;

  void RecordUnslotted(const Write& write) {
    if (IsYoung(write.new_value)) ++unslotted[write.new_value];
    if (!IsYoung(write.old_value)) return;
    const auto found = unslotted.find(write.old_value);
    if (found != unslotted.end() && --found->second == 0) unslotted.erase(found);
  }

  // Telling a repeated store would cost a look at the old value, so repeats are dropped late.
  void Prune() {
    const auto keep_distinct = [](auto& entries) {
      std::ranges::sort(entries);
      entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    };
    keep_distinct(slots);
    keep_distinct(holders);
    prune_at_ = std::max(kFirstPrune, 8 * (slots.size() + holders.size()));
  }

  size_t prune_at_ = kFirstPrune;
};

}  // namespace gclab
