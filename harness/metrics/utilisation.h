#pragma once

#include <vector>

#include "heap/machine.h"

namespace gclab {

struct Interval {
  Nanos start;
  Nanos end;
};

// The time that one thread lost to pauses and stalls, and its exact utilisation curves.
class LostTime {
 public:
  // The intervals may overlap, and may reach outside the run.
  LostTime(std::vector<Interval> lost, Interval run);

  // Disjoint, and in order.
  const std::vector<Interval>& intervals() const { return lost_; }
  Nanos total() const { return before_.back(); }

  // MMU: the smallest share of mutator time in any window of this length. A window longer than the
  // run is the run.
  double MinimumUtilisation(Nanos window) const;
  // BMU: the least MMU over windows of this length or more.
  double BoundedUtilisation(Nanos window) const;

 private:
  Interval run_;
  std::vector<Interval> lost_;
  // The time lost before each interval, and then in all.
  std::vector<Nanos> before_ = {0};
};

}  // namespace gclab
