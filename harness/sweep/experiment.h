#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/command.h"
#include "harness/json.h"
#include "harness/running/run_order.h"

namespace gclab {

struct Variant {
  std::string workload;
  Settings parameters;
};

// A sweep with nothing left open: every variant, at every thread count, in every heap, under every
// collector.
struct Experiment {
  static Experiment FromJson(const Json& stored);
  Json ToJson() const;

  // For one variant and thread count. The heap and the collector are left to fill in.
  RunOrder OrderFor(const Variant& variant, unsigned thread_count) const;

  std::string title;
  std::vector<Variant> variants;
  std::vector<std::string> collectors;
  std::vector<HeapSize> heaps;
  std::vector<unsigned> threads;
  unsigned runs = 1;
  uint64_t seed = 1;
  unsigned gc_threads = 0;
  double timeout_seconds = kDefaultTimeout;
  bool min_heaps = false;
  // Shard K of N has every Nth workload, with all its variants, threads, heaps and collectors.
  unsigned shard = 1;
  unsigned shards = 1;
};

// The values of each key. More than one makes an axis of the sweep.
using Axes = std::map<std::string, std::vector<std::string>>;

// An experiment as a user gives it, in a file or in flags.
struct ExperimentDraft {
  static constexpr unsigned kMaxRuns = 100000;

  // Throws UsageError, with the file, the line and the key.
  static ExperimentDraft Load(const std::filesystem::path& file);
  void Declare(Arguments& arguments);
  // What `flags` says wins.
  void Override(const ExperimentDraft& flags);
  // Fills in the defaults. Without workloads, that is the quick comparison. Throws UsageError.
  Experiment Resolve() const;

  // Whether anything was said that changes which cells there are, or what they do.
  bool ShapesCells() const;

  // These check what they add, and throw UsageError.
  void AddWorkload(const std::string& name);
  void AddCollector(const std::string& text);

  std::string title;
  std::vector<std::string> workloads;
  std::vector<std::string> collectors;
  std::vector<HeapSize> heaps;
  std::vector<unsigned> threads;
  // By workload, or under "" for each workload that has the parameter.
  std::map<std::string, Axes> parameters;
  std::map<std::string, Axes> collector_options;
  std::optional<bool> quick_sizes;
  std::optional<bool> min_heaps;
  std::optional<unsigned> runs;
  std::optional<uint64_t> seed;
  std::optional<unsigned> gc_threads;
  std::optional<double> timeout_seconds;
};

}  // namespace gclab
