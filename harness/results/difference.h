#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/results/dataset.h"

namespace gclab {

// How one cell differs between two results. Every metric is a cost, so more is worse.
struct CellChange {
  enum Verdict : uint8_t {
    kUnchanged,
    kImproved,
    kRegressed,
    kNewlyFailing,
    kMissing,
    kNotComparable
  };

  bool bad() const {
    return verdict == kRegressed || verdict == kNewlyFailing || verdict == kMissing;
  }
  const char* VerdictName() const;

  std::string label;
  Verdict verdict = kNotComparable;
  std::string note;
  double before = kUnknown;
  double after = kUnknown;
  Estimate ratio;
  double p_value = kUnknown;     // Corrected for the number of cells.
  double detectable = kUnknown;  // The smallest change that these runs could show, as a fraction.
};

// One entry for each cell of `before`. A regression is a change beyond `threshold`, a fraction,
// that is significant at 5% after Holm's correction. Throws UsageError if no cell is in both, or if
// the two did different work.
std::vector<CellChange> CompareResults(const Dataset& before, const Dataset& after,
                                       const Metric& metric, double threshold);

}  // namespace gclab
