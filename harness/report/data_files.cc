#include "harness/report/data_files.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "harness/report/document.h"

namespace gclab {

std::string RunsCsv(const Dataset& data) {
  const std::vector<std::string> paths = {"workload",
                                          "collector",
                                          "threads",
                                          "heap_bytes",
                                          "heap_factor",
                                          "run",
                                          "seed",
                                          "outcome",
                                          "checksum",
                                          "wall_ms",
                                          "cpu_ms",
                                          "gc_cpu_ms",
                                          "peak_rss_bytes",
                                          "allocated_bytes",
                                          "allocated_objects",
                                          "collections",
                                          "pause_ms.count",
                                          "pause_ms.total",
                                          "pause_ms.p50",
                                          "pause_ms.p99",
                                          "pause_ms.max",
                                          "stall_ms.total",
                                          "stall_ms.max",
                                          "safepoint_ms.p50",
                                          "safepoint_ms.p99",
                                          "safepoint_ms.max",
                                          "latency_ms.count",
                                          "latency_ms.p50",
                                          "latency_ms.p99",
                                          "latency_ms.p999",
                                          "latency_ms.max",
                                          "calibration.peak_live_bytes",
                                          "gc_threads",
                                          "busy",
                                          "machine.id",
                                          "build.hash"};
  std::vector<std::string> fields;
  fields.reserve(paths.size());
  for (const std::string& path : paths) fields.push_back(absl::StrReplaceAll(path, {{".", "_"}}));
  fields.insert(fields.end(), {"variant", "series"});
  std::string csv = CsvLine(fields);
  for (const Json& run : data.runs) {
    fields.clear();
    for (const std::string& path : paths) fields.push_back(TextOf(run, path));
    fields.insert(fields.end(), {VariantOf(run), SeriesOf(run)});
    csv += CsvLine(fields);
  }
  return csv;
}

std::string BenchmarkJson(const Dataset& data) {
  const Json& first = data.runs.front();
  Json file = {
      {"context", {{"executable", "gclab"}, {"num_cpus", FieldOf(first, "machine.cores")}}},
      {"benchmarks", Json::array()}};
  size_t family = 0;
  for (const Case& group : data.cases) {
    for (const Cell& cell : group.cells) {
      const std::string name = absl::StrCat(group.variant, "/", cell.series,
                                            "/heap:", cell.HeapLabel(), "/threads:", group.threads);
      for (size_t index = 0; index < cell.ok.size(); ++index) {
        file["benchmarks"].push_back({{"name", name},
                                      {"family_index", family},
                                      {"per_family_instance_index", 0},
                                      {"run_name", name},
                                      {"run_type", "iteration"},
                                      {"repetitions", cell.ok.size()},
                                      {"repetition_index", index},
                                      {"threads", group.threads},
                                      {"iterations", 1},
                                      {"real_time", FieldOf(*cell.ok[index], "wall_ms")},
                                      {"cpu_time", FieldOf(*cell.ok[index], "cpu_ms")},
                                      {"time_unit", "ms"}});
      }
      ++family;
    }
  }
  return Dump(file) + "\n";
}

}  // namespace gclab
