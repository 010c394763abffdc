#pragma once

#include <span>
#include <vector>

#include "harness/statistics/estimate.h"

namespace gclab {

// The two-sided p-value of Welch's test for equal means; 1 unless both samples have two runs.
double WelchPValue(Sample before, Sample after);

// Holm's correction for testing many cells at once. The results keep the order given, and each may
// be compared with the significance level directly.
std::vector<double> HolmAdjust(std::span<const double> p_values);

// The smallest change, as a fraction of the mean of `before`, that Welch's test at level `alpha`
// would find four times in five. Among N cells, pass 0.05 / N. kUnknown unless both samples have
// two runs.
double SmallestDetectableChange(Sample before, Sample after, double alpha = 0.05);

}  // namespace gclab
