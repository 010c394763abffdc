#pragma once

#include <string>

#include "harness/report/document.h"
#include "harness/results/dataset.h"

namespace gclab {

Table ResultsTable(const Case& group);
Table LatencyTable(const Case& group);
Table OutcomeGrid(const Dataset& data);
// Each run that crashed, hung or was wrong, with the command that repeats it.
Table FailureTable(const Dataset& data);
Table MinHeapTable(const Dataset& data, const Json& min_heaps);
Table WorkloadTable(const Dataset& data);
Table ProvenanceTable(const Dataset& data, const std::string& command);

}  // namespace gclab
