#pragma once

#include <limits>
#include <span>

namespace gclab {

// One value for each run: the unit of sampling is a process.
using Sample = std::span<const double>;

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// A value and its 95% confidence interval. A single run gives a value without an interval.
struct Estimate {
  double value = kUnknown;
  double low = kUnknown;
  double high = kUnknown;

  bool known() const { return value == value; }
  bool has_interval() const { return low <= high; }
  // False without an interval.
  bool Excludes(double point) const { return point < low || point > high; }
};

// kUnknown for an empty sample.
double Mean(Sample sample);
double Median(Sample sample);

// The square of the mean's standard error; kUnknown with fewer than two values.
double VarianceOfMean(Sample sample);

// The mean, with Student's t interval.
Estimate MeanInterval(Sample sample);

}  // namespace gclab
