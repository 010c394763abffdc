#include "harness/report/report.h"

#include "harness/command.h"
#include "harness/results/dataset.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

class ReportCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Texts("DIR", "DIR", folders_, "Results folders; several are merged").Required();
    arguments.Text("--out", "DIR", out_,
                   "Default: the folder itself, or for several a new one under results/");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    StoredResults all;
    for (const std::string& folder : folders_) all.Merge(StoredResults::Load(folder));
    if (all.runs.empty()) throw UsageError("there are no runs in '" + folders_.front() + "'");
    // Refuses a mismatch before anything is written.
    const Dataset checked(all.runs);
    const bool in_place = folders_.size() == 1 && std::filesystem::is_directory(folders_.front());
    std::filesystem::path out = out_;
    if (out.empty())
      out = in_place ? std::filesystem::path(folders_.front()) : FreshResultsFolder();
    std::error_code unlike;
    // A report on a sweep that is still running leaves its runs alone.
    if (!in_place || !std::filesystem::equivalent(out, folders_.front(), unlike)) all.SaveTo(out);
    PrintReport(WriteReport(all, out), json_);
    return ExitCode::kDone;
  }

 private:
  std::vector<std::string> folders_;
  std::string out_;
  bool json_ = false;
};

const bool kReportRegistered =
    RegisterCommand<ReportCommand>("report", "Rebuild the report from stored runs, merging shards");

}  // namespace
}  // namespace gclab
