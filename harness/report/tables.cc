#include "harness/report/tables.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "harness/report/analysis.h"
#include "heap/bytes.h"

namespace gclab {
namespace {

std::string BytesOrNothing(double bytes) {
  return bytes >= 0 ? FormatBytes(static_cast<size_t>(bytes)) : "";
}

std::string MeanOf(const Cell& cell, const Metric& metric) {
  return Figures(Mean(cell.Values(metric)));
}

// The highest latency on a stored curve.
Metric WorstOf(const std::string& curve) {
  return [path = "curves." + curve + ".ms"](const Json& run) {
    const Json& values = FieldOf(run, path);
    return values.empty() ? kUnknown : values.back().get<double>();
  };
}

Table BySeries(std::string name, std::string caption, std::vector<std::string> first,
               const std::vector<std::string>& series) {
  first.insert(first.end(), series.begin(), series.end());
  return {std::move(name), std::move(caption), std::move(first)};
}

}  // namespace

Table ResultsTable(const Case& group) {
  Table table = {"results " + group.label,
                 "Means over runs, with 95% intervals. Overheads are lower bounds.",
                 {"Heap", "Collector", "Runs", "Wall (ms)", "CPU (ms)", "Wall overhead",
                  "CPU overhead", "Collections", "Peak resident"}};
  const Overhead wall(group, Overhead::kWall);
  const Overhead cpu(group, Overhead::kCpu);
  for (const Cell& cell : group.cells) {
    auto& row = table.rows.emplace_back(std::vector{cell.HeapLabel(), cell.series});
    if (cell.complete()) {
      row.insert(row.end(),
                 {absl::StrCat(cell.ok.size()), WithInterval(MeanInterval(cell.Values("wall_ms"))),
                  WithInterval(MeanInterval(cell.Values("cpu_ms"))),
                  WithInterval(wall.Of(cell), "x"), WithInterval(cpu.Of(cell), "x"),
                  absl::StrCat(std::round(Mean(cell.Values("collections")))),
                  BytesOrNothing(Mean(cell.Values("peak_rss_bytes")))});
    } else {
      row.push_back(cell.Outcomes());
    }
    row.resize(table.header.size());
  }
  return table;
}

Table LatencyTable(const Case& group) {
  const Metric bmu = [](const Json& run) {
    const Json& windows = FieldOf(run, "mmu.window_ms");
    const auto found = std::ranges::find(windows, Json(10.0));
    return found == windows.end() ? kUnknown
                                  : FieldOf(run, "mmu.bmu")
                                        .at(static_cast<size_t>(found - windows.begin()))
                                        .get<double>();
  };
  std::vector<std::pair<const char*, Metric>> columns = {
      {"Longest pause", FieldMetric("pause_ms.max")},
      {"Longest stall", FieldMetric("stall_ms.max")},
      {"Longest to safepoint", FieldMetric("safepoint_ms.max")},
      {"BMU at 10 ms", bmu},
      {"Median request", FieldMetric("latency_ms.p50")},
      {"Tail latency", TailLatency().metric},
      {"Longest request", LongestRequest().metric},
      {"Longest, metered over the run", WorstOf("metered_full")},
      {"Rate offered", FieldMetric("open_loop.offered_rate")},
      {"Rate achieved", FieldMetric("open_loop.achieved_rate")}};
  std::erase_if(columns, [&](const auto& column) {
    return std::ranges::all_of(
        group.cells, [&](const Cell& cell) { return cell.Values(column.second).empty(); });
  });
  Table table = {"latency " + group.label,
                 "Pauses and latency in ms, as means over runs.",
                 {"Heap", "Collector"}};
  for (const auto& column : columns) table.header.emplace_back(column.first);
  for (const Cell& cell : group.cells) {
    if (!cell.complete()) continue;
    auto& row = table.rows.emplace_back(std::vector{cell.HeapLabel(), cell.series});
    for (const auto& column : columns) row.push_back(MeanOf(cell, column.second));
  }
  return table;
}

Table OutcomeGrid(const Dataset& data) {
  Table table = BySeries("outcomes", "The outcome of every cell. A blank one was not run.",
                         {"Workload", "Heap"}, data.series);
  for (const Case& group : data.cases) {
    for (const size_t heap : group.heaps) {
      auto& row = table.rows.emplace_back(std::vector{group.label, std::string()});
      for (const std::string& series : data.series) {
        const Cell* cell = group.Find(series, heap);
        if (cell != nullptr) row[1] = cell->HeapLabel();
        row.push_back(cell == nullptr ? "" : cell->Outcomes());
      }
    }
  }
  return table;
}

Table FailureTable(const Dataset& data) {
  Table table = {
      "failures", "Runs that crashed, hung or were wrong.", {"Outcome", "Cause", "To repeat it"}};
  std::set<std::string> listed;
  for (const Json& run : data.runs) {
    const std::string outcome = run["outcome"];
    if (outcome == "ok" || outcome == "oom" ||
        !listed.insert(outcome + TextOf(run, "command")).second)
      continue;
    table.rows.push_back({outcome, TextOf(run, "message"), TextOf(run, "command")});
  }
  return table;
}

Table MinHeapTable(const Dataset& data, const Json& min_heaps) {
  Table table = BySeries("minimum-heaps",
                         "The smallest heap in which each collector completed. \"At most\" marks "
                         "the smallest that was swept, where none was bisected.",
                         {"Workload", "Peak live"}, data.ranked);
  for (const Case& group : data.cases) {
    auto& row = table.rows.emplace_back(std::vector{
        group.label, BytesOrNothing(NumberOf(group.any_run(), "calibration.peak_live_bytes"))});
    for (const std::string& series : data.ranked) {
      const auto smallest = SmallestHeapOf(group, series, min_heaps);
      row.push_back(!smallest ? "none found"
                              : absl::StrCat(smallest->bisected ? "" : "at most ",
                                             FormatBytes(smallest->bytes),
                                             smallest->decided_by_timeout ? " (timeout)" : ""));
    }
  }
  return table;
}

Table WorkloadTable(const Dataset& data) {
  Table table = {"workloads",
                 "What each workload is like, from its untimed calibration run.",
                 {"Workload", "Allocated", "Objects", "Peak live", "Barriered stores", "Checksum"}};
  for (const Case& group : data.cases) {
    const Json& found = FieldOf(group.any_run(), "calibration");
    table.rows.push_back({group.label, BytesOrNothing(NumberOf(found, "allocated_bytes")),
                          TextOf(found, "allocated_objects"),
                          BytesOrNothing(NumberOf(found, "peak_live_bytes")),
                          TextOf(found, "stores"), TextOf(found, "checksum")});
  }
  return table;
}

Table ProvenanceTable(const Dataset& data, const std::string& command) {
  Table table = {"provenance",
                 "Where the runs came from. runs.jsonl has the command and settings of each.",
                 {"Item", "Value"}};
  const auto add = [&](const char* label, const std::function<std::string(const Json&)>& describe) {
    std::set<std::string> values;
    for (const Case& group : data.cases) {
      for (const Cell& cell : group.cells) values.insert(describe(*cell.runs.front()));
    }
    values.erase("");
    if (!values.empty()) table.rows.push_back({label, absl::StrJoin(values, "; ")});
  };
  if (!command.empty()) table.rows.push_back({"Command", command});
  for (const auto& [label, field] : {std::pair("Version", "build.version"),
                                     {"Commit", "build.commit"},
                                     {"Build hash", "build.hash"},
                                     {"Compiler", "build.compiler"},
                                     {"CPU", "machine.cpu"},
                                     {"Cores", "machine.cores"},
                                     {"Kernel", "machine.kernel"},
                                     {"Collector threads", "gc_threads"},
                                     {"Seed", "seed"},
                                     {"Input hashes", "input_hash"}}) {
    add(label, [path = field](const Json& run) { return TextOf(run, path); });
  }
  add("Memory",
      [](const Json& run) { return BytesOrNothing(NumberOf(run, "machine.memory_bytes")); });
  add("Plugins", [](const Json& run) {
    return FieldOf(run, "plugins").empty() ? "" : TextOf(run, "plugins");
  });
  for (const auto& [label, name, field] :
       {std::tuple("Collector options", "collector", "collector_options"),
        {"Parameters", "workload", "parameters"}}) {
    add(label, [owner = name, path = field](const Json& run) {
      std::string text;
      for (const auto& item : FieldOf(run, path).items())
        absl::StrAppend(&text, " ", item.key(), "=", TextOf(FieldOf(run, path), item.key()));
      return text.empty() ? text : TextOf(run, owner) + text;
    });
  }
  return table;
}

}  // namespace gclab
