#include "harness/running/runner.h"

#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "harness/files.h"
#include "harness/running/exports.h"
#include "harness/running/measurements.h"
#include "harness/running/process.h"
#include "harness/running/provenance.h"
#include "heap/budget.h"
#include "shapes/errors.h"
#include "workloads/probe.h"
#include "workloads/replay/recorder.h"

namespace gclab {
namespace {

// Whatever a workload prints must not mix with the result.
template <class Body>
auto WithOutputDiverted(Body body) {
  std::cout.flush();
  const int output = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const absl::Cleanup restore = [output] {
    std::cout.flush();
    dup2(output, STDOUT_FILENO);
    close(output);
  };
  return body();
}

// The time that every core of the machine has spent working.
Nanos MachineCpuTime() {
  std::ifstream stat("/proc/stat");
  std::string label;
  Nanos user = 0;
  Nanos nice = 0;
  Nanos system = 0;
  stat >> label >> user >> nice >> system;
  return (user + nice + system) * (kSecond / sysconf(_SC_CLK_TCK));
}

std::string Complaint(const Finished& child) {
  constexpr size_t kMaxLength = 2000;
  const absl::string_view text =
      absl::StripPrefix(absl::StripAsciiWhitespace(child.err), "gclab: ");
  return std::string(text.substr(text.size() - std::min(text.size(), kMaxLength)));
}

Finished RunGclab(const std::string& program, const char* command,
                  std::vector<std::string> arguments, double timeout_seconds) {
  // Not the path on disk, where a rebuild may have put another program.
  arguments.insert(arguments.begin(), {program.empty() ? "/proc/self/exe" : program, command});
  Finished child = RunProgram(arguments, timeout_seconds);
  if (child.exit_code == static_cast<int>(ExitCode::kBadUsage)) throw UsageError(Complaint(child));
  return child;
}

void Preload(const RunSpec& spec) {
  const auto& preload = Workloads().Find(spec.workload).preload;
  if (preload) preload(ParametersOf(spec.workload, spec.parameters));
}

Json Autopsy(const Finished& child, double timeout_seconds) {
  if (child.timed_out) {
    return NoMeasurements("timeout", absl::StrCat("the run took over ", timeout_seconds, " s"));
  }
  const std::string said = child.err.empty() ? "" : ": " + Complaint(child);
  if (child.signal == 0) {
    return NoMeasurements("crash", absl::StrCat("the run exited with ", child.exit_code, said));
  }
  const int signal = child.signal;
  const bool outside =
      signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  return NoMeasurements(
      outside ? "killed" : "crash",
      absl::StrCat("the run ended with signal ", signal, " (", strsignal(signal), ")", said));
}

}  // namespace

Json RunHere(const RunOrder& order) {
  Json record = IdentityOf(order);
  RunSpec spec = order.spec;
  spec.heap.touch_pages = true;
  const RunResult result = WithOutputDiverted([&] {
    RunResult timed = RunWorkload(spec);
    if (timed.outcome != Outcome::kOk) return timed;
    if (order.retention) timed.facts.merge(MeasureConservatism(spec));
    if (!order.record_file.empty()) {
      for (const auto& [name, value] : replay::Record(spec, order.record_file))
        timed.facts[name] = value;
    }
    return timed;
  });
  record.update(MeasurementsOf(result, spec.heap.log_events));
  const std::string title =
      record["variant"].get<std::string>() + " under " + SeriesLabel(spec.heap.collector);
  if (!order.trace_file.empty()) WriteFile(order.trace_file, ChromeTrace(result, title));
  if (!order.log_file.empty()) WriteFile(order.log_file, JvmLog(result));
  return record;
}

Json RunInFreshProcess(const RunOrder& order, const std::string& program) {
  Json record = IdentityOf(order);
  Preload(order.spec);
  std::vector<std::string> arguments = RunArguments(order);
  arguments.insert(arguments.end(), {"--in-process", "--json"});
  const Nanos start = Now();
  const Nanos machine_cpu = MachineCpuTime();
  const Finished child = RunGclab(program, "run", arguments, order.timeout_seconds);
  const Nanos others_cpu = MachineCpuTime() - machine_cpu - child.cpu;

  const Json reported = Json::parse(child.out, nullptr, /*allow_exceptions=*/false);
  if (reported.is_object() && child.exit_code == static_cast<int>(ExitCodeOf(reported))) {
    const auto changed = [&](const char* field) {
      return reported.value(field, Json()) != record[field];
    };
    if ((program.empty() && changed("build")) || changed("input_hash") || changed("plugins")) {
      throw UsageError(
          "gclab, a plugin or an input file has changed on disk since this command began");
    }
    record = reported;
    if (record["outcome"] == "ok") std::cerr << child.err;
  } else {
    record.update(Autopsy(child, order.timeout_seconds));
  }
  // The kernel counts in ticks, so a short run needs some allowance.
  constexpr Nanos kAllowance = 40 * kMillisecond;
  const Nanos tolerated = (Now() - start) * sysconf(_SC_NPROCESSORS_ONLN) / 6 + kAllowance;
  record["busy"] = others_cpu > tolerated;
  return record;
}

Json CalibrateHere(const RunOrder& order) {
  const Calibration found = WithOutputDiverted([&] { return Calibrate(order.spec); });
  return {{"peak_live_bytes", found.peak_live_bytes},
          {"checksum", std::to_string(found.checksum)},
          {"allocated_bytes", found.allocated_bytes},
          {"allocated_objects", found.allocated_objects},
          {"stores", found.stores}};
}

Json CalibrateInFreshProcess(const RunOrder& order) {
  Preload(order.spec);
  // It counts and checks as it goes, so it may be many times slower than a run.
  const double timeout = std::clamp(20 * order.timeout_seconds, 20.0, kMaxTimeout);
  const Finished child = RunGclab({}, "calibrate", WorkloadArguments(order), timeout);
  if (child.exit_code == 0) return Json::parse(child.out);
  if (child.exit_code == static_cast<int>(ExitCode::kOutOfMemory))
    throw OutOfMemory(Complaint(child));
  if (child.exit_code > 0) throw Error(Complaint(child));
  const Json death = Autopsy(child, timeout);
  throw CalibrationDied(death["outcome"], "cannot calibrate '" + order.spec.workload +
                                              "': " + death["message"].get<std::string>());
}

void HoldToCalibration(Json& record, const Json& calibration) {
  record["calibration"] = calibration;
  if (record["outcome"] != "ok") return;
  record["checksum_checked"] = true;
  if (record["checksum"] == calibration["checksum"]) return;
  record["outcome"] = "wrong";
  record["message"] = "the checksum is " + record["checksum"].get<std::string>() +
                      ", but should be " + calibration["checksum"].get<std::string>();
}

ExitCode ExitCodeOf(const Json& record) {
  const std::string outcome = record.value("outcome", "");
  if (outcome == "ok") return ExitCode::kDone;
  if (outcome == "oom") return ExitCode::kOutOfMemory;
  return outcome == "unsupported" ? ExitCode::kUnsupported : ExitCode::kFailed;
}

void CheckFitsInMemory(size_t heap_bytes) {
  const Budget checked({.budget_bytes = heap_bytes}, /*collects=*/true);
}

}  // namespace gclab
