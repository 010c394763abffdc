#include "harness/statistics/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "harness/statistics/student.h"

namespace gclab {

double Mean(Sample sample) {
  if (sample.empty()) return kUnknown;
  return std::accumulate(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size());
}

double Median(Sample sample) {
  if (sample.empty()) return kUnknown;
  std::vector<double> sorted(sample.begin(), sample.end());
  std::sort(sorted.begin(), sorted.end());
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

double VarianceOfMean(Sample sample) {
  if (sample.size() < 2) return kUnknown;
  const double mean = Mean(sample);
  const auto count = static_cast<double>(sample.size());
  double squares = 0;
  for (const double value : sample) squares += (value - mean) * (value - mean);
  return squares / (count - 1) / count;
}

Estimate MeanInterval(Sample sample) {
  const double mean = Mean(sample);
  if (sample.size() < 2) return {.value = mean};
  const double margin =
      StudentCritical(static_cast<double>(sample.size() - 1)) * std::sqrt(VarianceOfMean(sample));
  return {mean, mean - margin, mean + margin};
}

}  // namespace gclab
