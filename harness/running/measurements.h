#pragma once

#include <string>

#include "harness/json.h"
#include "workloads/run.h"

namespace gclab {

// The fields of a run's record that the run itself gives. With `logged` false, or after the log has
// overflowed, those that need every pause and stall are null.
Json MeasurementsOf(const RunResult& result, bool logged);

// The same fields for a run that gave nothing back.
Json NoMeasurements(const std::string& outcome, const std::string& message);

Json JsonOf(const Finding& finding);

}  // namespace gclab
