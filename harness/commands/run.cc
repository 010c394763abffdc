#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <limits>

#include "absl/strings/str_format.h"
#include "harness/command.h"
#include "harness/files.h"
#include "harness/report/document.h"
#include "harness/running/provenance.h"
#include "harness/running/runner.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// A smaller heap was surely typed without its unit.
constexpr size_t kPlausibleBytes = kKiB;

class RunCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    HeapOptions& heap = order_.spec.heap;
    order_.DeclareWorkload(arguments);
    arguments.Text("--collector", "NAME[:KEY=VALUE,...]", heap.collector,
                   "Default: " + heap.collector);
    arguments.Text("--heap", "SIZE", heap_,
                   "The whole budget: 64M, or 3x the peak live bytes (default: it sizes itself)");
    arguments.Integer("--gc-threads", heap.gc_threads, 1, kMaxThreads,
                      "Threads that work in a pause (default: one for each core)");
    arguments.Switch("--verify", heap.verify, "Check the whole heap around each collection");
    arguments.Integer("--stress", heap.stress, 1, std::numeric_limits<int64_t>::max(),
                      "Collect at every Nth allocation");
    arguments.Switch("--retention", order_.retention,
                     "Add the bytes falsely retained and pinned to the facts, from untimed runs");
    arguments.Number("--timeout", "SECONDS", order_.timeout_seconds, 0.001, kMaxTimeout,
                     "Default: 600");
    arguments.Text("--trace", "FILE", order_.trace_file, "Write Chrome trace JSON, for Perfetto");
    arguments.Text("--record", "FILE", order_.record_file,
                   "Write the workload as a GarCoSim trace, from an untimed run");
    arguments.Text("--log", "FILE", order_.log_file, "Write JVM-style GC lines, for GCViewer");
    arguments.Add(
        {"--touch", "SIZE",
         "For a collector without a budget: the pages to fault in before the run",
         [&heap](const std::string& text) { heap.expected_bytes = HeapSize::Parse(text).bytes; }});
    arguments.Switch("--no-events", no_events_,
                     "Log no pauses or stalls, to see what the log costs");
    arguments.Switch("--in-process", in_process_,
                     "Start no child and keep no timeout, for a debugger");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    order_.spec.heap.log_events = !no_events_;
    const HeapSize size = HeapSize::Parse(heap_);
    IdentityOf(order_);
    CheckWritable(order_.trace_file);
    CheckWritable(order_.log_file);
    CheckWritable(order_.record_file);
    if (size.factor != 0 && isatty(STDERR_FILENO) != 0)
      std::cerr << "Measuring the live bytes, for " << size.Spell() << '\n';
    const Json calibration = size.factor != 0 ? CalibrateInFreshProcess(order_) : Json();
    order_.spec.heap.budget_bytes =
        size.BytesFor(calibration.is_null() ? 0 : calibration["peak_live_bytes"].get<size_t>());

    Json record = in_process_ ? RunHere(order_) : RunInFreshProcess(order_);
    if (!calibration.is_null()) {
      record["heap_factor"] = size.factor;
      HoldToCalibration(record, calibration);
    }
    if (record["outcome"] != "ok")
      std::cerr << "gclab: " << record["message"].get<std::string>() << '\n';
    if (record["outcome"] == "oom" && size.bytes != 0 && size.bytes < kPlausibleBytes) {
      std::cerr << absl::StrFormat("gclab: did you mean --heap %dM, or %dx?\n", size.bytes,
                                   size.bytes);
    }
    if (record.value("log_overflowed", false) && !in_process_) {
      std::cerr << "gclab: the event log overflowed, so pause and stall figures are withheld\n";
    }
    if (json_) {
      std::cout << Dump(record) << '\n';
    } else if (record["outcome"] == "ok") {
      Summarise(record);
    }
    return ExitCodeOf(record);
  }

 private:
  // Before the run, so that a mistyped path does not waste it.
  static void CheckWritable(const std::filesystem::path& file) {
    if (file.empty()) return;
    const std::string failure = "cannot write '" + file.string() + "': ";
    if (std::filesystem::is_directory(file)) throw UsageError(failure + "it is a folder");
    const auto checked =
        std::filesystem::exists(file) ? file : std::filesystem::absolute(file).parent_path();
    if (access(checked.c_str(), W_OK) != 0) throw UsageError(failure + LastSystemError());
  }

  static void Summarise(Json& record) {
    const auto line = [](const std::string& label, const std::string& text) {
      std::cout << absl::StrFormat("  %-12s %s\n", label, text);
    };
    const auto ms = [](const Json& value) { return Figures(value.get<double>()) + " ms"; };
    const auto bytes = [&](const char* field) { return FormatBytes(record[field].get<size_t>()); };
    std::cout << absl::StrFormat(
        "%s under %s, %s, %s\n", record["variant"].get<std::string>(),
        record["series"].get<std::string>(), Counted(record["threads"], "thread"),
        record["heap_bytes"] == 0 ? "in a heap that sizes itself" : "in " + bytes("heap_bytes"));
    line("checksum", record["checksum"].get<std::string>() +
                         (record["checksum_checked"] == true ? " (right)" : ""));
    line("time", absl::StrFormat("%.1f ms wall, %.1f ms CPU", record["wall_ms"].get<double>(),
                                 record["cpu_ms"].get<double>()));
    line("allocated",
         bytes("allocated_bytes") + " in " + Dump(record["allocated_objects"]) + " objects");
    line("resident", bytes("peak_rss_bytes") + " at the peak");
    line("collections", record["collections"] == 0 ? "none" : Dump(record["collections"]));
    for (const auto& [label, field] : {std::pair("pauses", "pause_ms"), {"stalls", "stall_ms"}}) {
      if (const Json& times = record[field]; times.is_object() && times["count"] != 0) {
        line(label, Dump(times["count"]) + ", in all " + ms(times["total"]) + ", longest " +
                        ms(times["max"]));
      }
    }
    if (const Json& times = record["latency_ms"]; times.is_object()) {
      line("requests", Dump(times["count"]) + ", median " + ms(times["p50"]) +
                           ", 99th percentile " + ms(times["p99"]) + ", longest " +
                           ms(times["max"]));
    }
    for (const auto& fact : record["facts"].items()) line(fact.key(), Dump(fact.value()));
  }

  RunOrder order_;
  std::string heap_ = "auto";
  bool no_events_ = false;
  bool in_process_ = false;
  bool json_ = false;
};

const bool kRunRegistered =
    RegisterCommand<RunCommand>("run", "Run one workload under one collector");

}  // namespace
}  // namespace gclab
