#include <iostream>

#include "absl/strings/str_format.h"
#include "harness/command.h"
#include "harness/json.h"
#include "harness/report/document.h"
#include "heap/bytes.h"
#include "heap/machine.h"
#include "workloads/replay/analysis.h"
#include "workloads/replay/byte_source.h"
#include "workloads/replay/load.h"

namespace gclab {
namespace {

class InspectCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Text("FILE", "FILE", file_,
              "A V8 heap snapshot, an HPROF dump, a GarCoSim trace or a heaptrack recording")
        .Required();
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    const Nanos start = Now();
    const auto recording = replay::Load(file_);
    const Nanos load_time = Now() - start;
    Json found = Describe(*recording);
    found["load_ms"] = static_cast<double>(load_time) / kMillisecond;
    if (json_) {
      std::cout << Dump(found) << '\n';
    } else {
      Print(found, *recording);
    }
    return ExitCode::kDone;
  }

 private:
  static Json Describe(const replay::Distribution& values) {
    return {{"mean", values.mean}, {"p50", values.median}, {"p90", values.p90},
            {"p99", values.p99},   {"max", values.max},    {"histogram", values.histogram}};
  }

  static Json Describe(const replay::Recording& recording) {
    static constexpr std::array kFormats = {"v8", "hprof", "garcosim", "heaptrack"};
    const replay::Graph& graph = recording.graph;
    const replay::Summary summary = replay::Summarise(graph);
    Json found = {
        {"format", kFormats[static_cast<size_t>(recording.format)]},
        {"workload", recording.is_trace() ? "replay" : "snapshot"},
        {"objects", graph.size()},
        {"bytes", summary.bytes},
        // A WeakMap entry is two edges in the file.
        {"edges", graph.edges.size() + graph.weak_edges.size() + 2 * graph.weak_entries.size()},
        {"strong_edges", graph.edges.size()},
        {"weak_edges", graph.weak_edges.size()},
        {"ephemerons", graph.weak_entries.size()},
        {"roots", graph.roots.size()},
        {"reachable_objects", summary.reachable_objects},
        {"reachable_bytes", summary.reachable_bytes},
        {"objects_in_cycles", summary.objects_in_cycles},
        {"share_in_cycles",
         static_cast<double>(summary.objects_in_cycles) / static_cast<double>(graph.size())},
        {"size", Describe(summary.sizes)},
        {"out_degree", Describe(summary.out_degrees)},
        {"depth", Describe(summary.depths)},
        {"largest_types", Json::array()}};
    for (const auto& type : summary.largest_types) {
      found["largest_types"].push_back(
          {{"name", type.name}, {"objects", type.objects}, {"bytes", type.bytes}});
    }
    for (size_t index = 0; index < recording.counts.size(); ++index)
      found[recording.count_names[index]] = recording.counts[index];
    return found;
  }

  static void Print(const Json& found, const replay::Recording& recording) {
    const auto count = [&](const char* field) { return found[field].get<uint64_t>(); };
    const auto line = [](const std::string& label, const std::string& text) {
      std::cout << absl::StrFormat("  %-20s %s\n", label, text);
    };
    std::cout << absl::StrFormat(
        "A %s file, for the workload `%s`%s\n", found["format"].get<std::string>(),
        found["workload"].get<std::string>(),
        recording.is_trace() ? ". Edges and reachability are as it ends" : "");
    line("objects", absl::StrFormat("%d, in %s", count("objects"), FormatBytes(count("bytes"))));
    line("reachable",
         absl::StrFormat("%d, in %s, from %s", count("reachable_objects"),
                         FormatBytes(count("reachable_bytes")), Counted(count("roots"), "root")));
    line("edges", absl::StrFormat("%d strong, %d weak, %s", count("strong_edges"),
                                  count("weak_edges"), Counted(count("ephemerons"), "ephemeron")));
    line("in cycles",
         absl::StrFormat("%.1f%% of the objects", 100 * found["share_in_cycles"].get<double>()));
    for (const std::string& name : recording.count_names) line(name, Dump(found[name]));
    std::cout << absl::StrFormat("\n  %-12s %10s %10s %10s %10s %12s\n", "", "mean", "median",
                                 "90%", "99%", "largest");
    for (const char* name : {"size", "out_degree", "depth"}) {
      const Json& values = found[name];
      std::cout << absl::StrFormat("  %-12s %10.1f %10s %10s %10s %12s\n", name,
                                   values["mean"].get<double>(), Dump(values["p50"]),
                                   Dump(values["p90"]), Dump(values["p99"]), Dump(values["max"]));
    }
    std::cout << absl::StrFormat("\n  %12s %12s  %s\n", "bytes", "objects", "largest types");
    for (const Json& type : found["largest_types"]) {
      std::cout << absl::StrFormat("  %12s %12s  %s\n", FormatBytes(type["bytes"].get<size_t>()),
                                   Dump(type["objects"]),
                                   replay::Printable(type["name"].get<std::string>()));
    }
  }

  std::string file_;
  bool json_ = false;
};

const bool kInspectRegistered =
    RegisterCommand<InspectCommand>("inspect", "Describe a heap dump or a trace");

}  // namespace
}  // namespace gclab
