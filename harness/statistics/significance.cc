#include "harness/statistics/significance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/statistics/student.h"

namespace gclab {
namespace {

PooledVariance VarianceOfDifference(Sample before, Sample after) {
  PooledVariance variance;
  variance.Add(VarianceOfMean(before), before.size());
  variance.Add(VarianceOfMean(after), after.size());
  return variance;
}

}  // namespace

double WelchPValue(Sample before, Sample after) {
  if (before.size() < 2 || after.size() < 2) return 1;
  const double difference = Mean(after) - Mean(before);
  const PooledVariance variance = VarianceOfDifference(before, after);
  if (variance.total() <= 0) return difference == 0 ? 1 : 0;
  return StudentPValue(variance.degrees_of_freedom(), difference / std::sqrt(variance.total()));
}

std::vector<double> HolmAdjust(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](size_t a, size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted(p_values.size());
  size_t remaining = p_values.size();
  double highest = 0;
  for (const size_t index : order) {
    highest = std::max(highest, p_values[index] * static_cast<double>(remaining--));
    adjusted[index] = std::min(highest, 1.0);
  }
  return adjusted;
}

double SmallestDetectableChange(Sample before, Sample after, double alpha) {
  constexpr double kPower = 0.8;
  if (before.size() < 2 || after.size() < 2) return kUnknown;
  const PooledVariance variance = VarianceOfDifference(before, after);
  if (variance.total() <= 0) return 0;
  const double freedom = variance.degrees_of_freedom();
  const double errors =
      StudentCritical(freedom, alpha) + StudentCritical(freedom, 2 * (1 - kPower));
  return errors * std::sqrt(variance.total()) / Mean(before);
}

}  // namespace gclab
