#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "harness/command.h"
#include "harness/report/document.h"
#include "harness/results/difference.h"
#include "harness/results/stored_results.h"
#include "harness/sweep/experiment_draft.h"
#include "harness/sweep/plan.h"
#include "harness/sweep/progress.h"
#include "heap/unknown_name.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

class DiffCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Text("OLD", "PATH", old_, "A results folder, or a gclab program").Required();
    arguments
        .Text("NEW", "PATH", new_, "Another. Two programs are raced in turn, on the sweep below")
        .Required();
    arguments.Text("--metric", "NAME", metric_,
                   "wall (default), cpu, pause, latency, rss, or a field such as pause_ms.p99");
    arguments.Text("--threshold", "PERCENT", threshold_,
                   "A smaller change is no regression (default 5%)");
    arguments.Switch("--across-machines", across_machines_,
                     "Compare results from different hardware");
    arguments.Switch("--json", json_, "Print JSON");
    sweep_.Declare(arguments);
  }

  ExitCode Run() override {
    const std::string field = MetricField();
    const double threshold = Threshold();
    const auto [before, after] = IsProgram(old_) && IsProgram(new_) ? RaceBuilds() : LoadBoth();
    if (!across_machines_ && MachinesOf(before) != MachinesOf(after)) {
      throw UsageError(
          "the two results come from different machines; add --across-machines to compare them "
          "anyway");
    }
    const auto changes =
        CompareResults(Dataset(before), Dataset(after), FieldMetric(field), threshold);
    const auto bad = static_cast<size_t>(std::ranges::count_if(changes, &CellChange::bad));
    std::cout << (json_ ? AsJson(changes, field, threshold, bad)
                        : AsText(changes, field, threshold, bad));
    return bad == 0 ? ExitCode::kDone : ExitCode::kFailed;
  }

 private:
  using Runs = std::vector<Json>;

  static bool IsProgram(const std::filesystem::path& path) {
    return std::filesystem::is_regular_file(path) && path.extension() != ".jsonl" &&
           access(path.c_str(), X_OK) == 0;
  }

  static std::set<std::string> MachinesOf(const Runs& runs) {
    std::set<std::string> machines;
    for (const Json& run : runs)
      machines.insert(TextOf(run, "machine.id") + TextOf(run, "machine.cpu"));
    return machines;
  }

  std::string MetricField() const {
    const Settings aliases = {{"wall", "wall_ms"},
                              {"cpu", "cpu_ms"},
                              {"pause", "pause_ms.max"},
                              {"latency", "latency_ms.p99"},
                              {"rss", "peak_rss_bytes"}};
    if (aliases.contains(metric_)) return aliases.at(metric_);
    std::vector<std::string> valid = {"wall_ms",          "cpu_ms",           "gc_cpu_ms",
                                      "peak_rss_bytes",   "allocated_bytes",  "allocated_objects",
                                      "collections",      "pause_ms.count",   "pause_ms.total",
                                      "pause_ms.p50",     "pause_ms.p99",     "pause_ms.max",
                                      "stall_ms.total",   "stall_ms.max",     "safepoint_ms.p50",
                                      "safepoint_ms.p99", "safepoint_ms.max", "latency_ms.p50",
                                      "latency_ms.p99",   "latency_ms.p999",  "latency_ms.max"};
    if (std::ranges::count(valid, metric_) != 0) return metric_;
    for (const auto& alias : aliases) valid.push_back(alias.first);
    throw UsageError(UnknownNameMessage("metric", metric_, valid));
  }

  // "5%", "5" and "0.05" are the same.
  double Threshold() const {
    absl::string_view text = threshold_;
    const bool percent = absl::ConsumeSuffix(&text, "%");
    const double value = Arguments::ParseNumber("--threshold", std::string(text), 0, 1e6);
    return percent || value >= 1 ? value / 100 : value;
  }

  std::pair<Runs, Runs> LoadBoth() const {
    if (IsProgram(old_) || IsProgram(new_))
      throw UsageError("give two results, or two gclab programs, not one of each");
    if (sweep_.ShapesCells() || sweep_.runs)
      throw UsageError("flags that choose a sweep apply only to two gclab programs");
    return {StoredResults::Load(old_).runs, StoredResults::Load(new_).runs};
  }

  // Each run of one build is next to the same run of the other, so drift falls on both alike.
  std::pair<Runs, Runs> RaceBuilds() const {
    const Experiment experiment = sweep_.Resolve();
    Json calibrations = Json::object();
    const std::vector<PlannedCell> cells = PlanCells(experiment, calibrations);
    const std::vector<PlannedRun> order = Interleave(cells, experiment.runs, experiment.seed);
    std::array<Runs, 2> runs;
    Progress progress(0, order.size());
    for (const PlannedRun& run : order) {
      progress.Begin(run.cell->Label());
      for (const unsigned side : {run.number % 2, 1 - run.number % 2}) {
        runs[side].push_back(
            run.cell->Run(run.number, std::filesystem::absolute(side == 0 ? old_ : new_)));
        runs[side].back().erase("build");
      }
    }
    return {std::move(runs[0]), std::move(runs[1])};
  }

  static std::string Percent(double fraction) {
    return std::isfinite(fraction) ? absl::StrFormat("%+.1f%%", 100 * fraction) : "";
  }

  static std::string AsText(const std::vector<CellChange>& changes, const std::string& field,
                            double threshold, size_t bad) {
    Table table = {
        .header = {"Cell", "Old", "New", "Change", "95% interval", "Detectable", "Verdict"}};
    std::vector<double> detectable;
    for (const CellChange& change : changes) {
      const Estimate& ratio = change.ratio;
      table.rows.push_back(
          {change.label, Figures(change.before), Figures(change.after), Percent(ratio.value - 1),
           ratio.has_interval() ? Percent(ratio.low - 1) + " to " + Percent(ratio.high - 1) : "",
           Percent(change.detectable),
           change.VerdictName() + (change.note.empty() ? "" : " (" + change.note + ")")});
      if (std::isfinite(change.detectable)) detectable.push_back(change.detectable);
    }
    const std::string power =
        detectable.empty() ? "No change could have been detected: each side needs two runs of a "
                             "cell with this metric."
                           : absl::StrFormat(
                                 "The smallest change that could have been detected is %.1f%% in "
                                 "the median cell, and %.1f%% in the noisiest.",
                                 100 * Median(detectable), 100 * std::ranges::max(detectable));
    return absl::StrFormat(
        "%s\n%d of %d cells are worse in %s by over %.3g%%, newly fail, or are missing.\n%s\n",
        PlainText(table), bad, changes.size(), field, 100 * threshold, power);
  }

  static std::string AsJson(const std::vector<CellChange>& changes, const std::string& field,
                            double threshold, size_t bad) {
    Json result = {{"metric", field},
                   {"threshold", threshold},
                   {"failing_cells", bad},
                   {"cells", Json::array()}};
    for (const CellChange& change : changes) {
      result["cells"].push_back({{"cell", change.label},
                                 {"verdict", change.VerdictName()},
                                 {"note", change.note},
                                 {"old", change.before},
                                 {"new", change.after},
                                 {"ratio", change.ratio.value},
                                 {"ratio_low", change.ratio.low},
                                 {"ratio_high", change.ratio.high},
                                 {"p_value", change.p_value},
                                 {"smallest_detectable", change.detectable}});
    }
    return Dump(result) + "\n";
  }

  std::string old_;
  std::string new_;
  std::string metric_ = "wall";
  std::string threshold_ = "5%";
  ExperimentDraft sweep_;
  bool across_machines_ = false;
  bool json_ = false;
};

const bool kDiffRegistered = RegisterCommand<DiffCommand>(
    "diff", "Show what changed between two results or two builds; fail on a regression");

}  // namespace
}  // namespace gclab
