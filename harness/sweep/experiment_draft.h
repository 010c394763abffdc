#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "harness/command.h"
#include "harness/sweep/experiment.h"

namespace gclab {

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
