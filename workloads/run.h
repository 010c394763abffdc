#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "heap/events.h"
#include "heap/heap_options.h"
#include "heap/options.h"
#include "heap/scanner_fault.h"
#include "workloads/request_log.h"
#include "workloads/workload_info.h"

namespace gclab {

class Heap;

struct RunSpec {
  std::string workload;
  Settings parameters = {};
  unsigned threads = 1;
  uint64_t seed = 1;
  HeapOptions heap = {};
  // Runs on a thread of its own for as long as the workload does.
  std::function<void(Heap&, const std::stop_token&)> beside = {};
  // Given the heap at the end of a run that went well.
  std::function<void(Heap&)> afterwards = {};
};

// Throws UsageError for a bad name or parameter.
WorkloadInput InputOf(const RunSpec& spec);

enum class Outcome : uint8_t { kOk, kOutOfMemory, kWrong, kCrash, kUnsupported };

struct RunResult {
  Outcome outcome = Outcome::kOk;
  std::string message;             // The cause of any other outcome.
  std::optional<Finding> finding;  // If `verify` blames a scanner.
  uint64_t checksum = 0;
  bool checksum_checked = false;  // Against the workload's own answer.
  Nanos start = 0;                // The timed region, as Now() readings.
  Nanos end = 0;
  Nanos cpu = 0;  // Of the whole process, in the timed region.
  unsigned gc_threads = 0;
  size_t peak_rss_bytes = 0;
  size_t peak_live_bytes = 0;        // The most that a full collection found.
  std::vector<RequestLog> requests;  // For each thread.
  bool open_loop = false;
  std::map<std::string, double> facts;
  EventLog events;  // Only what began before the timed region ended.
};

// Runs a workload in this process, on a heap and threads of its own. Throws UsageError for a bad
// name, option or file, or a heap that cannot fit in memory; every other failure is an outcome.
RunResult RunWorkload(const RunSpec& spec);

}  // namespace gclab
