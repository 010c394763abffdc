#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "workloads/replay/recording.h"

namespace gclab::replay {

// Finds objects by their addresses. An edge's target tends to lie near the last one's, which a
// sorted table with a directory profits from and a hash table does not.
class IdIndex {
 public:
  explicit IdIndex(std::vector<uint64_t> ids) : ids_(std::move(ids)), order_(ids_.size()) {
    for (Index index = 0; index < order_.size(); ++index) order_[index] = index;
    // A dump is mostly long ascending runs, so each merge costs little.
    std::vector<size_t> ends;
    for (size_t at = 1; at <= ids_.size(); ++at) {
      if (at == ids_.size() || ids_[at] < ids_[at - 1]) ends.push_back(at);
    }
    for (size_t width = 1; width < ends.size(); width *= 2) {
      for (size_t run = 0; run + width < ends.size(); run += 2 * width) {
        std::inplace_merge(At(run == 0 ? 0 : ends[run - 1]), At(ends[run + width - 1]),
                           At(ends[std::min(run + 2 * width, ends.size()) - 1]),
                           [&](Index a, Index b) { return ids_[a] < ids_[b]; });
      }
    }
    if (ids_.empty()) return;
    lowest_ = ids_[order_.front()];
    shift_ = static_cast<int>(std::bit_width((ids_[order_.back()] - lowest_) / (ids_.size() + 1)));
    for (Index place = 0; place < order_.size(); ++place) {
      while (directory_.size() <= BucketOf(ids_[order_[place]])) directory_.push_back(place);
    }
    directory_.push_back(static_cast<Index>(order_.size()));
  }

  Index Find(uint64_t id) const {
    if (id < lowest_ || directory_.empty() || BucketOf(id) >= directory_.size() - 1) return kNone;
    const auto end = order_.begin() + directory_[BucketOf(id) + 1];
    const auto found = std::partition_point(order_.begin() + directory_[BucketOf(id)], end,
                                            [&](Index one) { return ids_[one] < id; });
    return found != end && ids_[*found] == id ? *found : kNone;
  }

  std::optional<uint64_t> Duplicate() const {
    const auto twin = std::ranges::adjacent_find(order_, {}, [&](Index one) { return ids_[one]; });
    return twin == order_.end() ? std::nullopt : std::optional(ids_[*twin]);
  }

 private:
  std::vector<Index>::iterator At(size_t place) {
    return order_.begin() + static_cast<ptrdiff_t>(place);
  }
  size_t BucketOf(uint64_t id) const { return (id - lowest_) >> shift_; }

  std::vector<uint64_t> ids_;
  std::vector<Index> order_;
  std::vector<Index> directory_;
  uint64_t lowest_ = 0;
  int shift_ = 0;
};

}  // namespace gclab::replay
