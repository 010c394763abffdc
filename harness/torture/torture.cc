// Runs random workloads under random collectors and settings: gclab-torture SECONDS [FIRST_SEED]
// Each case follows from its seed, and has a process of its own.

#include <cmath>
#include <iostream>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "harness/checking/check.h"
#include "harness/validation/isolation.h"
#include "heap/jitter.h"
#include "workloads/probe.h"
#include "workloads/random.h"
#include "workloads/run.h"
#include "workloads/trees.h"

namespace gclab {
namespace {

template <class List>
auto Pick(Random& random, const List& choices) {
  return choices[random.Below(choices.size())];
}

std::string PickCollector(Random& random) {
  std::vector<std::string> names = Collectors().Names();
  if (kThreadSanitizer) std::erase(names, "boehm");
  const CollectorInfo& info = Collectors().Find(Pick(random, names));
  const std::vector<RootStyle>& styles = info.capabilities.root_styles;
  return info.name +
         (styles.size() == 1 ? "" : std::string(":roots=") + NameOf(Pick(random, styles)));
}

RunSpec PickWorkload(Random& random) {
  const WorkloadInfo& info = Workloads().Find(Pick(random, Workloads().Names()));
  const bool larger = !kAddressSanitizer && !kThreadSanitizer && random.Below(6) == 0;
  RunSpec spec = {info.name, larger ? info.quick : info.tiny,
                  larger ? Pick(random, std::array{1U, 2U, 3U})
                         : Pick(random, std::array{1U, 2U, 2U, 3U, 4U, 5U, 8U, 16U, 64U}),
                  random.Below(1000)};
  for (const OptionSpec& parameter : info.parameters) {
    if (!parameter.choices.empty())
      spec.parameters[parameter.name] = Pick(random, parameter.choices);
  }
  if (info.needs_file) {
    const bool trace = info.name == "replay";
    spec.parameters = {
        {"file", std::string(GCLAB_SAMPLES) + (trace ? "/small.trace" : "/small.heapsnapshot")},
        {"copies", larger ? "2000" : "20"},
        {trace ? "repeats" : "requests", trace ? "20" : "2000"}};
  }
  return spec;
}

// Threads that come and go while the workload runs.
void Visit(Heap& heap, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::jthread([&] {
      try {
        heap.Attach("visitor", [](Mutator& m) { m.Share(Trees<PairNode>::BottomUp(m, 3).get()); });
      } catch (const OutOfMemory&) {
        std::this_thread::yield();
      } catch (...) {
        heap.Abort(std::current_exception());
      }
    }).join();
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
}

// Concludes if anything is wrong. Running out of memory is right only in a tight heap.
void RunCase(RunSpec spec, const std::string& collector, Random random, Lifeline& lifeline) {
  const Calibration expected = Calibrate(spec);
  lifeline.Beat(0);
  const bool roomy = random.Below(2) == 0;
  const double factor = roomy ? 8 : 0.9 * std::pow(4, random.Fraction());
  const size_t slack = (roomy ? 2 * kMiB : random.Below(400 * kKiB)) * (spec.threads + 1);
  spec.heap = {
      .collector = collector,
      .budget_bytes =
          roomy && random.Below(4) == 0
              ? 0
              : static_cast<size_t>(factor * static_cast<double>(expected.peak_live_bytes)) + slack,
      .gc_threads = Pick(random, std::array{1U, 2U, 5U}),
      .verify = random.Below(2) == 0,
      .stress = random.Below(3) == 0 ? 0 : expected.allocated_objects / (5 + random.Below(60)) + 1};
  // Checking megabytes at each of the thousands of collections in a tight heap would pass for a
  // hang.
  if (!roomy && factor < 1.5 && expected.peak_live_bytes > 2 * kMiB) spec.heap.verify = false;
  const bool jitter = random.Below(2) == 0;
  if (random.Below(2) == 0) spec.beside = Visit;
  std::cerr << absl::StrFormat(
      "heap %d, gc threads %d, verify %d, stress %d, jitter %d, visitors %d\n",
      spec.heap.budget_bytes, spec.heap.gc_threads, spec.heap.verify, spec.heap.stress, jitter,
      spec.beside != nullptr);
  SetJitter(jitter ? random.Next() : 0);
  const RunResult run = RunWorkload(spec);
  if (run.outcome == Outcome::kOutOfMemory && !roomy) return;
  if (run.outcome != Outcome::kOk) lifeline.Conclude(0, {run.message});
  if (run.checksum != expected.checksum) lifeline.Conclude(0, {"the checksum is wrong"});
}

// Empty if it passes.
std::string Torture(uint64_t seed) {
  Random random(seed);
  const std::string collector = PickCollector(random);
  if (random.Below(3) == 0) {
    SetJitter(seed);
    const auto failure =
        Check(Program::Generate(collector, seed, static_cast<unsigned>(2 + random.Below(7))));
    SetJitter(0);
    return failure ? "a random program under " + collector + ": " + failure->message : "";
  }
  const RunSpec spec = PickWorkload(random);
  const Isolated end = Isolate(
      [&](Lifeline& lifeline) { RunCase(spec, collector, random, lifeline); }, 120 * kSecond);
  if (end.clean()) return "";
  return absl::StrFormat("%s %s on %d threads under %s: %s", spec.workload,
                         absl::StrJoin(spec.parameters, " ", absl::PairFormatter("=")),
                         spec.threads, collector, end.code ? end.texts[0] : end.death);
}

}  // namespace
}  // namespace gclab

int main(int argc, char** argv) {
  using namespace gclab;
  int64_t seconds = 0;
  uint64_t first = 1;
  if (argc < 2 || !absl::SimpleAtoi(argv[1], &seconds) ||
      (argc > 2 && !absl::SimpleAtoi(argv[2], &first))) {
    std::cerr << "usage: gclab-torture SECONDS [FIRST_SEED]\n";
    return 2;
  }
  int failures = 0;
  uint64_t seed = first;
  for (const Nanos deadline = Now() + seconds * kSecond; seed == first || Now() < deadline;
       ++seed) {
    const std::string failure = Torture(seed);
    if (failure.empty()) continue;
    ++failures;
    std::cout << "seed " << seed << ": " << failure << "\n  repeat it with: " << argv[0] << " 0 "
              << seed << '\n'
              << std::flush;
  }
  std::cout << argv[0] << ": seeds " << first << " to " << seed - 1 << ", " << failures
            << " failed\n";
  return failures == 0 ? 0 : 1;
}
