#pragma once

#include <string>
#include <vector>

#include "harness/sweep/experiment.h"

namespace gclab {

// One cell of a sweep, with its heap in bytes.
struct PlannedCell {
  std::string Label() const;
  // Runs it, and returns the record. `program` is this one unless another build is named.
  Json Run(unsigned number, const std::string& program = {}) const;

  RunOrder order;
  HeapSize heap;
  // Null if the workload failed even that. Then `failure` has the outcome and the message.
  Json calibration;
  Json failure;
};

struct PlannedRun {
  const PlannedCell* cell;
  unsigned number;  // From 1.
};

// How calibrations are filed: by variant and thread count.
std::string CalibrationKey(const RunOrder& order);

// The cells of this shard. Whatever `calibrations` lacks is measured and added to it. An entry's
// "budget_basis_bytes", if it has one, stands in for its peak live bytes.
std::vector<PlannedCell> PlanCells(const Experiment& experiment, Json& calibrations);

// Round after round, each with every cell once in a new order, so that drift in the machine falls
// on all cells alike.
std::vector<PlannedRun> Interleave(const std::vector<PlannedCell>& cells, unsigned runs,
                                   uint64_t seed);

}  // namespace gclab
