#include "harness/statistics/bootstrap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "harness/statistics/student.h"

namespace gclab {
namespace {

constexpr size_t kResamples = 1000;

// The variance of the logarithm of the sample's mean.
double BootstrapLogVariance(Sample sample, std::mt19937_64& random) {
  // A resample of nothing but zeros has no logarithm; it counts as half of one average run.
  const auto runs = static_cast<double>(sample.size());
  const double floor = Mean(sample) / 2;
  std::array<double, kResamples> logs{};
  for (double& log : logs) {
    double sum = 0;
    // The standard's distributions differ between libraries, and reports must not.
    for (size_t i = 0; i < sample.size(); ++i) sum += sample[random() % sample.size()];
    log = std::log(std::max(sum, floor));
  }
  // Resampling n runs understates the variance by (n - 1) / n.
  return VarianceOfMean(logs) * kResamples * runs / (runs - 1);
}

}  // namespace

Estimate GeometricMeanRatio(std::span<const RatioTerm> terms, uint64_t seed) {
  if (terms.empty()) return {};
  double weights = 0;
  double log_sum = 0;
  bool repeated = true;
  for (const RatioTerm& term : terms) {
    const double above = Mean(term.numerator);
    const double below = Mean(term.denominator);
    if (!(above > 0 && below > 0)) return {};
    weights += term.weight;
    log_sum += term.weight * std::log(above / below);
    repeated = repeated && term.numerator.size() > 1 && term.denominator.size() > 1;
  }
  const double value = std::exp(log_sum / weights);
  if (!repeated) return {.value = value};

  // The samples are independent, so their variances add.
  std::mt19937_64 random(seed);
  PooledVariance variance;
  for (const RatioTerm& term : terms) {
    const double share = term.weight / weights;
    for (const Sample sample : {term.numerator, term.denominator}) {
      variance.Add(share * share * BootstrapLogVariance(sample, random), sample.size());
    }
  }
  if (variance.total() <= 0) return {value, value, value};
  const double factor =
      std::exp(StudentCritical(variance.degrees_of_freedom()) * std::sqrt(variance.total()));
  return {value, value / factor, value * factor};
}

Estimate RatioOfMeans(Sample numerator, Sample denominator, uint64_t seed) {
  const RatioTerm term{numerator, denominator};
  return GeometricMeanRatio({&term, 1}, seed);
}

}  // namespace gclab
