#pragma once

#include "harness/command.h"
#include "harness/json.h"
#include "harness/running/run_order.h"
#include "shapes/errors.h"

namespace gclab {

// A run's whole record. These throw UsageError for a bad order; any other failure is an outcome.
// Only a fresh process can outlive a crash or a hang, or start from the same state each time.
// `program` names another build of gclab to run in place of this one.
Json RunInFreshProcess(const RunOrder& order, const std::string& program = {});
Json RunHere(const RunOrder& order);

// The process that was calibrating a workload timed out, was killed or crashed, as `outcome` says.
struct CalibrationDied : Error {
  CalibrationDied(std::string how, const std::string& message)
      : Error(message), outcome(std::move(how)) {}
  std::string outcome;
};

// {"peak_live_bytes", "checksum", "allocated_bytes", "allocated_objects", "stores"}. Throws.
Json CalibrateInFreshProcess(const RunOrder& order);
Json CalibrateHere(const RunOrder& order);

// Adds the calibration to the record, and makes it `wrong` if its checksum is not the right one.
void HoldToCalibration(Json& record, const Json& calibration);

// What `gclab run` exits with.
ExitCode ExitCodeOf(const Json& record);

// Throws UsageError for a budget that this machine cannot hold.
void CheckFitsInMemory(size_t heap_bytes);

}  // namespace gclab
