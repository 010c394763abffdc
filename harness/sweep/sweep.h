#pragma once

#include <filesystem>

#include "harness/results/stored_results.h"
#include "harness/sweep/experiment.h"

namespace gclab {

struct SweepOptions {
  std::filesystem::path folder;
  // Go on with what the folder holds. Without this, a folder that holds a result is refused.
  bool resume = false;
  // An earlier result, whose byte budgets are used again.
  std::filesystem::path baseline = {};
};

// Makes the runs that the folder lacks, storing each as it ends, and returns all that it then
// holds. Throws UsageError before any run if the folder's experiment, build, machine or inputs
// differ.
StoredResults RunSweep(const Experiment& experiment, const SweepOptions& options);

}  // namespace gclab
