#include "harness/sweep/sweep.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "harness/results/dataset.h"
#include "harness/running/provenance.h"
#include "harness/running/runner.h"
#include "harness/sweep/min_heap.h"
#include "harness/sweep/plan.h"
#include "harness/sweep/progress.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

Json ManifestOf(const Experiment& experiment) {
  Json manifest = experiment.ToJson();
  manifest["build"] = BuildIdentity()["hash"];
  manifest["machine"] = MachineIdentity()["id"];
  manifest["plugins"] = PluginIdentity();
  for (const Variant& variant : experiment.variants) {
    manifest["inputs"].push_back(InputHash(variant.workload, variant.parameters));
  }
  return manifest;
}

// More runs, or more patience, may be asked for later.
void CheckResumable(const Json& stored, const Json& wanted, const std::filesystem::path& folder) {
  for (const auto& item : wanted.items()) {
    const std::string& key = item.key();
    if (key == "runs" || key == "timeout" || key == "title" || key == "minheap") continue;
    if (Dump(FieldOf(stored, key)) == Dump(item.value())) continue;
    throw UsageError(absl::StrCat("cannot resume '", folder.string(), "': it was begun with ", key,
                                  " ", Dump(FieldOf(stored, key)), ", and now has ",
                                  Dump(item.value())));
  }
}

Json BudgetsOf(const std::filesystem::path& baseline) {
  Json calibrations = Json::object();
  for (const Json& run : StoredResults::Load(baseline).runs) {
    const Json& found = FieldOf(run, "calibration");
    if (!found.contains("peak_live_bytes")) continue;
    calibrations[CaseLabel(VariantOf(run), run["threads"])]["budget_basis_bytes"] =
        found.value("budget_basis_bytes", found["peak_live_bytes"]);
  }
  return calibrations;
}

std::string KeyOf(const std::string& case_label, const std::string& series, size_t heap_bytes,
                  double number) {
  return absl::StrCat(case_label, "\n", series, "\n", heap_bytes, "\n", number);
}

void RunMissing(const std::vector<PlannedRun>& planned, RunLog& log, StoredResults& stored) {
  std::set<std::string> done;
  for (const Json& run : stored.runs) {
    done.insert(KeyOf(CaseLabel(VariantOf(run), run["threads"]), SeriesOf(run), run["heap_bytes"],
                      NumberOf(run, "run")));
  }
  std::vector<PlannedRun> missing = planned;
  std::erase_if(missing, [&](const PlannedRun& run) {
    const HeapOptions& heap = run.cell->order.spec.heap;
    return done.contains(
        KeyOf(CalibrationKey(run.cell->order), heap.collector, heap.budget_bytes, run.number));
  });
  Progress progress(planned.size() - missing.size(), planned.size());
  for (const PlannedRun& run : missing) {
    progress.Begin(run.cell->Label());
    const Json& record = stored.runs.emplace_back(run.cell->Run(run.number));
    log.AppendAll({record});
    if (ExitCodeOf(record) != ExitCode::kFailed) continue;
    progress.Say(absl::StrCat(TextOf(record, "outcome"), ": ", TextOf(record, "message"),
                              "\n  to repeat it: ", TextOf(record, "command")));
  }
}

void FindMissingMinHeaps(const std::vector<PlannedCell>& cells, const std::filesystem::path& folder,
                         Json& entries) {
  for (const PlannedCell& cell : cells) {
    const std::string& series = cell.order.spec.heap.collector;
    const bool known = std::ranges::any_of(entries, [&](const Json& entry) {
      return entry["series"] == series &&
             CaseLabel(entry["variant"], entry["threads"]) == CalibrationKey(cell.order);
    });
    if (known || cell.calibration.is_null() || !CollectorChoice(series).info->capabilities.collects)
      continue;
    entries.push_back(MeasureMinHeap(cell.order, cell.calibration));
    SaveJson(folder / kMinHeapFile, entries);
  }
}

}  // namespace

StoredResults RunSweep(const Experiment& experiment, const SweepOptions& options) {
  const std::filesystem::path& folder = options.folder;
  const Json budgets = options.baseline.empty() ? Json::object() : BudgetsOf(options.baseline);
  Json manifest = ManifestOf(experiment);
  const bool has_report = std::filesystem::exists(folder / "report.html");
  RunLog log(folder);
  const bool begun = has_report || std::filesystem::file_size(folder / kRunsFile) != 0;
  if (begun && !options.resume) {
    throw UsageError("'" + folder.string() +
                     "' already holds a result; add --resume, or choose another --out");
  }
  if (begun) CheckResumable(LoadJson(folder / kExperimentFile, Json::object()), manifest, folder);
  StoredResults stored = log.Reopen();
  stored.title = experiment.title;
  if (!begun) stored.command = OwnCommand();
  manifest["command"] = stored.command;
  SaveJson(folder / kExperimentFile, manifest);

  Json calibrations = begun ? LoadJson(folder / kCalibrationFile, budgets) : budgets;
  const std::vector<PlannedCell> cells = PlanCells(experiment, calibrations);
  SaveJson(folder / kCalibrationFile, calibrations);
  RunMissing(Interleave(cells, experiment.runs, experiment.seed), log, stored);
  if (experiment.min_heaps) FindMissingMinHeaps(cells, folder, stored.min_heaps);
  return stored;
}

}  // namespace gclab
