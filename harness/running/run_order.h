#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/command.h"
#include "harness/json.h"
#include "workloads/run.h"

namespace gclab {

inline constexpr unsigned kMaxThreads = 1024;
inline constexpr double kDefaultTimeout = 600;
inline constexpr double kMaxTimeout = 1e7;

// "64M", "3x" of the workload's peak live bytes, or "auto" for a heap that sizes itself.
struct HeapSize {
  // Throws UsageError.
  static HeapSize Parse(const std::string& text);

  size_t BytesFor(size_t peak_live_bytes) const;
  std::string Spell() const;

  size_t bytes = 0;
  double factor = 0;
};

// All that is needed to make one run, here or in a fresh process.
struct RunOrder {
  // Declares the flags that choose the workload, which several commands take.
  void DeclareWorkload(Arguments& arguments);

  RunSpec spec;
  double timeout_seconds = kDefaultTimeout;
  std::string trace_file;
  std::string log_file;
  std::string record_file;
  bool retention = false;
};

void DeclareCollectors(Arguments& arguments, std::vector<std::string>& collectors,
                       const std::string& by_default);

// These split "a,b" and "key=value", and throw UsageError.
std::vector<std::string> SplitList(const std::string& flag, const std::string& text);
std::pair<std::string, std::string> SplitSetting(const std::string& text);

// These throw UsageError for an unknown name or option. The labels show only what is not a default:
// "generational:nursery=4M", and "cache entries=5000".
std::string SeriesLabel(const std::string& collector);
Options ParametersOf(const std::string& workload, const Settings& parameters);
std::string VariantLabel(const std::string& workload, const Settings& parameters);

// "cache entries=5000, 2 threads".
std::string CaseLabel(const std::string& variant, unsigned threads);

// The arguments of a gclab command that repeat the order's workload, and the whole order.
std::vector<std::string> WorkloadArguments(const RunOrder& order);
std::vector<std::string> RunArguments(const RunOrder& order);

}  // namespace gclab
