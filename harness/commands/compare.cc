#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "absl/strings/str_split.h"
#include "harness/command.h"
#include "harness/report/report.h"
#include "harness/running/runner.h"
#include "harness/sweep/experiment_draft.h"
#include "harness/sweep/sweep.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

// Each run is on disk already, and the child dies with its parent, so there is nothing to tidy.
void OnInterrupt(int signal) {
  constexpr std::string_view kMessage =
      "\ngclab: stopped; the runs so far are stored, and --resume does the rest\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

class CompareCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Text("EXPERIMENT.toml", "FILE", file_, "Flags override what it says");
    flags_.Declare(arguments);
    arguments.Switch("--minheap", min_heaps_, "Also find each collector's smallest heap");
    arguments.Text("--out", "DIR", out_, "Default: a new folder under results/");
    arguments.Switch("--resume", resume_, "Make only the runs that --out lacks");
    arguments.Text("--shard", "K/N", shard_, "Run only every Nth workload, from the Kth");
    arguments.Text("--baseline", "OLD", baseline_,
                   "Use this result's byte budgets, and by default its experiment");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    if (resume_ && out_.empty()) throw UsageError("--resume needs --out, the folder to go on with");
    const Experiment experiment = Choose();
    const std::filesystem::path folder =
        out_.empty() ? FreshResultsFolder() : std::filesystem::path(out_);
    std::signal(SIGINT, OnInterrupt);
    // A file-size limit is then an error like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    std::cerr << "Results go to " << folder.string() << '\n';
    const StoredResults stored = RunSweep(experiment, {folder, resume_, baseline_});
    if (stored.runs.empty()) {
      std::cerr << "There is nothing to run"
                << (experiment.shards > 1 ? ": there are more shards than workloads\n" : "\n");
      if (json_) std::cout << "{\"runs\":0}\n";
      return ExitCode::kDone;
    }
    PrintReport(WriteReport(stored, folder), json_);
    const auto failed = [](const Json& run) { return ExitCodeOf(run) == ExitCode::kFailed; };
    const auto search_failed = [&](const Json& entry) {
      return entry["failure"].is_object() && failed(entry["failure"]);
    };
    return std::ranges::any_of(stored.runs, failed) ||
                   std::ranges::any_of(stored.min_heaps, search_failed)
               ? ExitCode::kFailed
               : ExitCode::kDone;
  }

 private:
  Experiment Choose() {
    if (std::ranges::count(Workloads().Names(), file_) != 0 && !std::filesystem::exists(file_))
      throw UsageError("'" + file_ + "' is a workload, not a file; did you mean --workloads " +
                       file_ + "?");
    if (min_heaps_) flags_.min_heaps = true;
    const std::filesystem::path earlier = resume_ ? out_ : baseline_;
    Experiment experiment;
    if (file_.empty() && !flags_.ShapesCells() && !earlier.empty() &&
        std::filesystem::exists(earlier / kExperimentFile)) {
      experiment = Experiment::FromJson(LoadJson(earlier / kExperimentFile, Json::object()));
      experiment.runs = flags_.runs.value_or(experiment.runs);
      experiment.timeout_seconds = flags_.timeout_seconds.value_or(experiment.timeout_seconds);
      experiment.min_heaps |= min_heaps_;
    } else {
      ExperimentDraft draft = file_.empty() ? ExperimentDraft() : ExperimentDraft::Load(file_);
      draft.Override(flags_);
      experiment = draft.Resolve();
    }
    if (shard_.empty()) return experiment;
    const std::vector<std::string> parts = absl::StrSplit(shard_, '/');
    if (parts.size() != 2) throw UsageError("--shard takes K/N, as in 1/4, not '" + shard_ + "'");
    experiment.shards =
        static_cast<unsigned>(Arguments::ParseInteger("N in --shard K/N", parts[1], 1, 1000000));
    experiment.shard = static_cast<unsigned>(
        Arguments::ParseInteger("K in --shard K/N", parts[0], 1, experiment.shards));
    return experiment;
  }

  ExperimentDraft flags_;
  std::string file_;
  std::string out_;
  std::string shard_;
  std::string baseline_;
  bool min_heaps_ = false;
  bool resume_ = false;
  bool json_ = false;
};

const bool kCompareRegistered = RegisterCommand<CompareCommand>(
    "compare", "Race collectors over workloads and heaps, and write a report");

}  // namespace
}  // namespace gclab
