#include "harness/checking/program.h"

#include <array>
#include <random>

#include "absl/strings/str_replace.h"

namespace gclab {
namespace {

struct StepKind {
  unsigned weight;
  const char* text;
};

constexpr std::array<StepKind, Step::kAudit + 1> kStepKinds = {{
    {30, "$a = new node"},
    {6, "$a = new node with a finaliser"},
    {3, "$a = new node whose finaliser resurrects it"},
    {6, "$a = null"},
    {45, "$a.edge[$n] = $b"},
    {22, "$b = $a.edge[$n]"},
    {6, "give $a a new body"},
    {4, "shift the edges of $a"},
    {4, "root[$B] = $a"},
    {4, "$a = root[$B]"},
    {4, "keep $a.edge[$n] in a Local"},
    {3, "pin $a.edge[$n] and the body of $a, and collect"},
    {8, "weak[$n] = ephemeron($a, $b)"},
    {8, "$a = read weak[$n]"},
    {2, "share $a"},
    {5, "mailbox[$B] = $a"},
    {5, "$a = mailbox[$B]"},
    {3, "wait in a safe region"},
    {4, "allocate garbage"},
    {2, "collect"},
    {2, "compare everything reachable with the model"},
}};

}  // namespace

std::string Step::Text() const {
  return "thread " + std::to_string(thread) + ": " +
         absl::StrReplaceAll(kStepKinds[kind].text,
                             {{"$a", "r" + std::to_string(a)},
                              {"$b", "r" + std::to_string(b)},
                              {"$B", std::to_string(b)},
                              {"$n", std::to_string(operand) + " mod size"}});
}

Program Program::Generate(const std::string& collector, uint64_t seed, unsigned threads) {
  const Capabilities& can = CollectorChoice(collector).info->capabilities;
  // Not the standard distributions, which differ between libraries.
  std::mt19937_64 random(seed);
  const auto below = [&](uint64_t bound) { return random() % bound; };
  Program program;
  const auto seeded_threads = static_cast<unsigned>(below(2) == 0 ? 1 : 2 + below(3));
  program.threads = threads != 0 ? threads : can.threads ? seeded_threads : 1;
  program.heap = {.collector = collector,
                  .budget_bytes = below(8) == 0 ? 0 : (3 + below(3)) * kMiB,
                  .gc_threads = static_cast<unsigned>(1 + below(2)),
                  .verify = below(4) == 0,
                  .stress = below(2) == 0 ? 0 : 50 + below(1000)};
  // Each program leaves some kinds out, so that the rest meet more often.
  std::vector<Step::Kind> bag;
  for (size_t index = 0; index < kStepKinds.size(); ++index) {
    const auto kind = static_cast<Step::Kind>(index);
    const bool possible = kind == Step::kWatch ? can.weak_references
                          : kind == Step::kNewFinalisable || kind == Step::kNewResurrecting
                              ? can.finalisers
                              : true;
    if ((below(5) != 0 && possible) || kind == Step::kNew)
      bag.insert(bag.end(), kStepKinds[index].weight, kind);
  }
  const auto length = static_cast<uint32_t>(50 + below(600));
  for (uint32_t number = 1; number <= length; ++number) {
    program.steps.push_back({number, static_cast<uint8_t>(below(240) % program.threads),
                             bag[below(bag.size())], static_cast<uint8_t>(below(kRegisters)),
                             static_cast<uint8_t>(below(kRegisters)),
                             static_cast<uint16_t>(random())});
  }
  return program;
}

}  // namespace gclab
