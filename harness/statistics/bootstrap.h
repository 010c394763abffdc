#pragma once

#include <cstdint>
#include <span>

#include "harness/statistics/estimate.h"

namespace gclab {

// The runs of two configurations, whose means are to be divided.
struct RatioTerm {
  Sample numerator;
  Sample denominator;
  double weight = 1;
};

// The weighted geometric mean of the terms' ratios. Unknown unless every mean is positive, and
// without an interval unless every sample has two runs.
//
// The bootstrap resamples runs within each sample, and gives the standard error of the logarithm;
// the interval is Student's t on that. Plain bootstrap percentiles would be far too narrow for the
// three to ten runs that a cell has.
Estimate GeometricMeanRatio(std::span<const RatioTerm> terms, uint64_t seed = 1);

// The same for one term.
Estimate RatioOfMeans(Sample numerator, Sample denominator, uint64_t seed = 1);

}  // namespace gclab
