#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "heap/machine.h"

namespace gclab {

// A run's samples, reduced to a fixed set of quantiles by nearest rank.
class QuantileCurve {
 public:
  struct Point {
    double quantile;
    Nanos value;
  };

  explicit QuantileCurve(std::vector<Nanos> samples);

  size_t count() const { return count_; }
  Nanos total() const { return total_; }
  // Ends with the maximum. Empty without samples.
  const std::vector<Point>& points() const { return points_; }
  // For a quantile that is on the curve. Zero without samples.
  Nanos At(double quantile) const;

 private:
  size_t count_;
  Nanos total_ = 0;
  std::vector<Point> points_;
};

// Whether ten of `count` samples lie beyond the quantile, so that it is fit to chart.
inline bool WellSampled(double quantile, double count) {
  return (1 - quantile) * count > 10 - 1e-6;
}

}  // namespace gclab
