#include <iostream>

#include "absl/strings/str_format.h"
#include "harness/command.h"
#include "harness/running/provenance.h"
#include "harness/running/runner.h"
#include "harness/sweep/min_heap.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

class MinHeapCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    order_.DeclareWorkload(arguments);
    DeclareCollectors(arguments, collectors_, "all that collect");
    arguments.Integer("--gc-threads", order_.spec.heap.gc_threads, 1, kMaxThreads,
                      "Default: one for each core");
    arguments.Number("--timeout", "SECONDS", order_.timeout_seconds, 0.001, kMaxTimeout,
                     "A slower run counts as too small (default: 5 s and 20 times a roomy run)");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    ChooseCollectors();
    const Json calibration = CalibrateInFreshProcess(order_);
    const auto peak = calibration["peak_live_bytes"].get<size_t>();
    Json result = {{"peak_live_bytes", peak},
                   {"min_heap_bytes", Json::object()},
                   {"decided_by_timeout", Json::array()},
                   {"failures", Json::object()}};
    if (!json_) std::cout << absl::StrFormat("%-28s %12s\n", "peak live", FormatBytes(peak));
    ExitCode code = ExitCode::kDone;
    for (const std::string& collector : collectors_) {
      order_.spec.heap.collector = collector;
      const Json entry = MeasureMinHeap(order_, calibration);
      result["min_heap_bytes"][collector] = entry["min_heap_bytes"];
      if (entry["decided_by_timeout"] == true) result["decided_by_timeout"].push_back(collector);
      if (const Json& failure = entry["failure"]; failure.is_object()) {
        result["failures"][collector] = failure;
        std::cerr << "gclab: " << failure["message"].get<std::string>()
                  << "\n  to repeat it: " << failure["command"].get<std::string>() << '\n';
        if (ExitCodeOf(failure) == ExitCode::kFailed) code = ExitCode::kFailed;
      }
      if (!json_)
        std::cout << absl::StrFormat("%-28s %s\n", collector, Describe(entry, peak)) << std::flush;
    }
    if (json_) std::cout << Dump(result) << '\n';
    return code;
  }

 private:
  void ChooseCollectors() {
    const auto collects = [](const std::string& text) {
      return CollectorChoice(text).info->capabilities.collects;
    };
    if (collectors_.empty())
      std::ranges::copy_if(Collectors().Names(), std::back_inserter(collectors_), collects);
    for (const std::string& collector : collectors_) {
      if (!collects(collector))
        throw UsageError("'" + collector + "' ignores the budget, so it has no smallest heap");
    }
    IdentityOf(order_);
  }

  static std::string Describe(const Json& entry, size_t peak) {
    if (entry["failure"].is_object()) return entry["failure"]["outcome"];
    if (entry["min_heap_bytes"].is_null()) return "nothing fits in half the memory";
    const auto bytes = entry["min_heap_bytes"].get<size_t>();
    return absl::StrFormat("%12s  %.2fx%s", FormatBytes(bytes),
                           static_cast<double>(bytes) / static_cast<double>(peak),
                           entry["decided_by_timeout"] == true ? "  (decided by a timeout)" : "");
  }

  RunOrder order_;
  std::vector<std::string> collectors_;
  bool json_ = false;
};

const bool kMinHeapRegistered = RegisterCommand<MinHeapCommand>(
    "minheap", "Find the smallest heap in which each collector finishes");

}  // namespace
}  // namespace gclab
