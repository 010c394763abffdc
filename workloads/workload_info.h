#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heap/options.h"
#include "heap/registry.h"

namespace gclab {

class Workload;

// All that a workload's work, and so its checksum, may depend on.
struct WorkloadInput {
  Options parameters;
  unsigned threads = 1;
  uint64_t seed = 1;
};

// How the live bytes depend on the number of threads. If this is known, one thread can measure
// them, and the result does not depend on the schedule.
enum class Scaling : uint8_t {
  kUnstated,
  kCopyPerThread,  // Each thread does the same work on its own data.
  kSharedData,     // The same data, however many threads use it.
};

struct WorkloadInfo {
  std::string name;
  std::string summary;
  std::vector<OptionSpec> parameters = {};
  // Runs before the heap is made and the clock starts, so files are parsed here.
  std::function<std::unique_ptr<Workload>(const WorkloadInput&)> make = {};
  // The right checksum, worked out without a heap. Left empty where there is no such way.
  std::function<uint64_t(const WorkloadInput&)> answer = {};
  Scaling scaling = Scaling::kUnstated;
  // The workload reads the file that its `file` parameter names.
  bool needs_file = false;
  // Called once before runs start in other processes, to parse that file for them all.
  std::function<void(const Options&)> preload = {};
  // Parameters that make a run last about a tenth of a second, for the quick comparison.
  Settings quick = {};
  // Parameters that make a run last a few milliseconds, for tests under stress.
  Settings tiny = {};
  // What a report must say about this workload's results.
  std::string caveat = {};
};

Registry<WorkloadInfo>& Workloads();

}  // namespace gclab
