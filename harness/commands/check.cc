#include "harness/checking/check.h"

#include <iostream>
#include <limits>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "harness/command.h"
#include "harness/json.h"
#include "harness/plugins.h"
#include "harness/running/process.h"
#include "harness/running/run_order.h"

namespace gclab {
namespace {

class CheckCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    constexpr uint64_t kMost = std::numeric_limits<int64_t>::max();
    arguments.Text("--collector", "NAME[:KEY=VALUE,...]", collector_, "Default: " + collector_);
    arguments.Integer("--seeds", seeds_, 1, kMost, "How many programs to run (default 200)");
    arguments.Integer("--seed", first_seed_, 0, kMost, "The first program's (default 1)");
    arguments.Integer("--threads", threads_, 1, 16, "Default: 1 to 4, as each seed says");
    arguments.Text("--steps", "N,N,...", steps_,
                   "Run only these steps, to repeat a shrunk failure");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    collector_ = SeriesLabel(collector_);
    if (threads_ > 1 && !CollectorChoice(collector_).info->capabilities.threads) {
      throw Unsupported("collector '" + collector_ + "' runs only one thread");
    }
    Json result = {{"collector", collector_}, {"passed", 0}, {"failure", nullptr}};
    Nanos reported = Now();
    for (uint64_t done = 0; done < seeds_; result["passed"] = ++done) {
      const uint64_t seed = first_seed_ + done;
      if (auto failure = Check(ProgramFor(seed))) {
        std::cerr << "Seed " << seed << " fails; shrinking it\n";
        result["failure"] =
            Describe(steps_.empty() ? Minimise(std::move(*failure), seed) : *failure, seed);
        break;
      }
      if (Now() - reported > 5 * kSecond) {
        reported = Now();
        std::cerr << done + 1 << " of " << seeds_ << " seeds\n";
      }
    }
    std::cout << (json_ ? Dump(result) + '\n' : TextOf(result));
    return result["failure"].is_null() ? ExitCode::kDone : ExitCode::kFailed;
  }

 private:
  Program ProgramFor(uint64_t seed) const {
    Program program = Program::Generate(collector_, seed, threads_);
    if (steps_.empty()) return program;
    std::set<uint64_t> kept;
    for (const auto& number : absl::StrSplit(steps_, ',')) {
      kept.insert(Arguments::ParseInteger("--steps", std::string(number), 0, program.steps.size()));
    }
    std::erase_if(program.steps, [&](const Step& step) { return !kept.contains(step.number); });
    return program;
  }

  Json Describe(const CheckFailure& failure, uint64_t seed) const {
    std::vector<uint32_t> numbers;
    std::vector<std::string> steps;
    for (const Step& step : failure.program.steps) {
      numbers.push_back(step.number);
      steps.push_back(std::to_string(step.number) + ". " + step.Text());
    }
    std::vector<std::string> command = {
        "gclab",       "check",
        "--collector", collector_,
        "--seed",      std::to_string(seed),
        "--seeds",     "1",
        "--threads",   std::to_string(failure.program.threads),
        "--steps",     numbers.empty() ? "0" : absl::StrJoin(numbers, ",")};
    for (const auto& plugin : LoadedPlugins()) command.insert(command.end(), {"--plugin", plugin});
    const HeapOptions& heap = failure.program.heap;
    return {{"seed", seed},
            {"symptom", failure.symptom},
            {"message", failure.message},
            {"threads", failure.program.threads},
            {"heap_bytes", heap.budget_bytes},
            {"verify", heap.verify},
            {"stress", heap.stress},
            {"steps", steps},
            {"command", ShellWords(command)}};
  }

  std::string TextOf(const Json& result) const {
    const Json& failure = result["failure"];
    if (failure.is_null()) return collector_ + " passed " + Dump(result["passed"]) + " seeds\n";
    const auto text = [&](const char* field) { return failure[field].get<std::string>(); };
    std::string lines = collector_ + " fails seed " + Dump(failure["seed"]) + " (" +
                        text("symptom") + "): " + text("message") + "\n";
    lines += "A node has the number of the step that made it.";
    if (failure["stress"] != 0)
      lines += " A collection comes every " + Dump(failure["stress"]) + " allocations.";
    lines += '\n';
    for (const Json& step : failure["steps"]) lines += "  " + step.get<std::string>() + '\n';
    return lines +
           (failure["threads"] == 1 ? "Repeat it with:\n  "
                                    : "Repeat it, perhaps several times, with:\n  ") +
           text("command") + '\n';
  }

  std::string collector_ = std::string(kDefaultCollector);
  uint64_t seeds_ = 200;
  uint64_t first_seed_ = 1;
  unsigned threads_ = 0;
  std::string steps_;
  bool json_ = false;
};

const bool kCheckRegistered =
    RegisterCommand<CheckCommand>("check", "Check a collector against a model of the heap");

}  // namespace
}  // namespace gclab
