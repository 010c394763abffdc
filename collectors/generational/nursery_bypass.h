#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace gclab {

// Decides, at each full collection, whether nurseries are worth having until the next.
//
// They save the full collections that the objects which die in them would have caused, and keep
// allocation in the cache. A survivor that is copied out costs little, and gains locality. One that
// is promoted in place costs a trace, and the nursery its warm block. While they are bypassed
// nothing shows what would survive, so they are tried again after a while, which doubles each time
// that they still do not pay. It goes by bytes and not by time, so that runs repeat.
class NurseryBypass {
 public:
  struct Cycle {
    uint64_t allocated_bytes;  // Since the heap was made.
    size_t in_place_bytes;     // Promoted since the last full collection.
    size_t live_bytes;
    size_t spare_bytes;
    bool filled;  // The collection was not asked for.
  };

  bool on() const { return cycles_left_ != 0; }

  void Update(const Cycle& cycle) {
    if (on()) {
      --cycles_left_;
    } else if (cycle.filled) {
      run_ = NurseriesPaid(cycle) ? 0 : std::clamp(2 * run_, kShortestRun, kLongestRun);
      cycles_left_ = run_;
    }
    last_ = cycle;
  }

 private:
  static constexpr size_t kShortestRun = 8;
  static constexpr size_t kLongestRun = 32;
  // What it costs to promote a byte in place, and to allocate one outside the cache, where marking
  // one costs 1.
  static constexpr double kPromotionCost = 5;
  static constexpr double kColdAllocationCost = 0.2;

  bool NurseriesPaid(const Cycle& cycle) const {
    // Every program begins by building what it keeps, which says nothing of what follows.
    const auto growth =
        static_cast<double>(cycle.live_bytes - std::min(cycle.live_bytes, last_.live_bytes));
    const double churn =
        static_cast<double>(cycle.allocated_bytes - last_.allocated_bytes) - growth;
    const double promoted = static_cast<double>(cycle.in_place_bytes) - growth;
    const double marking_per_byte =
        static_cast<double>(cycle.live_bytes) / static_cast<double>(cycle.spare_bytes + 1);
    return promoted <= 0 || promoted * kPromotionCost <=
                                (churn - promoted) * marking_per_byte + churn * kColdAllocationCost;
  }

  Cycle last_{};
  size_t run_ = 0;
  size_t cycles_left_ = 0;
};

}  // namespace gclab
