#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/json.h"
#include "harness/statistics/estimate.h"

namespace gclab {

// A field by its dotted path, "pause_ms.max". Null, kUnknown or empty where a run lacks it.
const Json& FieldOf(const Json& run, std::string_view path);
double NumberOf(const Json& run, std::string_view path);
std::string TextOf(const Json& run, std::string_view path);

// A workload with its parameters, and a collector with its options.
std::string VariantOf(const Json& run);
std::string SeriesOf(const Json& run);

using Metric = std::function<double(const Json& run)>;
Metric FieldMetric(std::string path);

// The runs of one collector in one heap.
struct Cell {
  // Of the right runs only, and only where it is known.
  std::vector<double> Values(const Metric& metric) const;
  std::vector<double> Values(const char* path) const { return Values(FieldMetric(path)); }
  // Every run was right. Only such a cell enters a comparison.
  bool complete() const { return ok.size() == runs.size(); }
  // Some run crashed, or gave a wrong answer.
  bool Broken() const;
  // "ok", or "oom", or "2 ok, 1 timeout".
  std::string Outcomes() const;
  // "3x", "64M" or "auto".
  std::string HeapLabel() const;

  std::string series;
  size_t heap_bytes = 0;
  std::vector<const Json*> runs;
  std::vector<const Json*> ok;
};

// All that is compared directly: one workload variant and thread count, on one machine.
struct Case {
  const Cell* Find(const std::string& series, size_t heap_bytes) const;
  const Json& any_run() const { return *cells.front().runs.front(); }
  // Its time is set by its load, so it says nothing of throughput.
  bool open_loop() const;

  std::string label;
  std::string variant;
  unsigned threads = 1;
  std::vector<size_t> heaps;  // Ascending.
  std::vector<Cell> cells;
};

// Runs, grouped. It points into the vector that it is made from.
struct Dataset {
  // Throws UsageError for runs that must not be pooled or compared: from different builds, or of
  // one case with different seeds, plugins, inputs or checks.
  explicit Dataset(const std::vector<Json>& all);

  const std::vector<Json>& runs;
  std::vector<Case> cases;
  std::vector<std::string> series;
  std::vector<std::string> ranked;  // Without floors such as `none`.
};

}  // namespace gclab
