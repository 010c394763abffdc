#pragma once

#include <cstddef>

namespace gclab {

// The t that Student's distribution exceeds, on either side, with probability `alpha`.
double StudentCritical(double degrees_of_freedom, double alpha = 0.05);

// The inverse: the two-sided p-value of `t`.
double StudentPValue(double degrees_of_freedom, double t);

// A sum of independent variance estimates, with its Welch-Satterthwaite degrees of freedom.
class PooledVariance {
 public:
  void Add(double variance, size_t runs) {
    total_ += variance;
    spread_ += variance * variance / static_cast<double>(runs - 1);
  }
  double total() const { return total_; }
  // Only meaningful when the total is positive.
  double degrees_of_freedom() const { return total_ * total_ / spread_; }

 private:
  double total_ = 0;
  double spread_ = 0;
};

}  // namespace gclab
