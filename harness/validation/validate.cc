#include "harness/validation/validate.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"
#include "harness/validation/shrink.h"
#include "harness/validation/trial.h"
#include "harness/validation/trial_heap.h"

namespace gclab {
namespace {

constexpr Nanos kPatience = 2 * kSecond;
// A hang that has been seen once needs less proof the next time.
constexpr Nanos kShrinkingPatience = 200 * kMillisecond;
constexpr Nanos kShrinkingTime = 2 * kSecond;
// After a first finding, the search for others ends by then.
constexpr Nanos kSearchTime = 4 * kSecond;

struct Attempt {
  std::optional<Finding> finding;
  bool hung = false;
  size_t steps = 0;  // That were begun.
  uint64_t exercised = 0;
};

Finding FindingForDeath(const Isolated& end, bool long_chain) {
  const Fault plain = end.hung ? Fault::kHang : Fault::kCrash;
  switch (static_cast<Phase>(end.phase)) {
    case Phase::kOperating:
      return {plain, "", "", "the last operation " + end.death};
    case Phase::kScanning:
      return {long_chain && !end.hung ? Fault::kDeepRecursion : plain, "", "",
              "the scanner " + end.death};
    case Phase::kScanningUnfinished:
      return {Fault::kHalfBuilt, "", "",
              "at a safepoint inside the last operation, the scanner " + end.death};
    default:
      return {Fault::kStaleAfterMove, "", "", "once objects had moved, the scanner " + end.death};
  }
}

Attempt Try(const TypeRecipe& recipe, const Operations& operations, Nanos patience) {
  Isolated end = Isolate([&](Lifeline& line) { RunTrial(recipe, operations, line); }, patience);
  if (end.code == kBadRecipe)
    throw UsageError("cannot validate '" + recipe.name + "': " + end.texts[0]);
  Attempt attempt = {.finding = {}, .hung = end.hung, .steps = end.step, .exercised = end.flags};
  if (end.code == kNoFault) return attempt;
  end.texts.resize(3);
  attempt.finding = end.code ? Finding{static_cast<Fault>(*end.code), "", end.texts[0],
                                       end.texts[1], end.texts[2]}
                             : FindingForDeath(end, IsLongChain(operations));
  attempt.finding->type = recipe.name;
  return attempt;
}

// Faults that a long sequence can pass off as each other. The shortest one tells them apart.
Fault FamilyOf(Fault fault) {
  switch (fault) {
    case Fault::kWrongExtent:
    case Fault::kUnownedEdge:
      return Fault::kMissedEdge;
    default:
      return fault;
  }
}

Finding Minimise(const TypeRecipe& recipe, Operations operations, Attempt best) {
  const Nanos deadline = Now() + kShrinkingTime;
  const Fault family = FamilyOf(best.finding->fault);
  const Nanos patience = best.hung ? kShrinkingPatience : kPatience;
  const auto still_fails = [&](const Operations& candidate) {
    Attempt attempt = Try(recipe, candidate, patience);
    if (!attempt.finding || FamilyOf(attempt.finding->fault) != family) return false;
    best = std::move(attempt);
    return true;
  };
  operations.resize(std::min(operations.size(), best.steps));
  operations = Shrink(std::move(operations), deadline, still_fails);
  for (size_t index = 0; index < operations.size() && Now() < deadline; ++index) {
    for (uint8_t choice = 0; choice < std::min<uint8_t>(operations[index].choice, 4); ++choice) {
      Operations simpler = operations;
      simpler[index].choice = choice;
      if (still_fails(simpler)) operations = std::move(simpler);
    }
  }
  Finding finding = *best.finding;
  const bool unexplained = finding.fault == Fault::kCrash || finding.fault == Fault::kHang;
  if (unexplained && std::ranges::count(operations, Operation::kMove, &Operation::kind) != 0) {
    finding.fault = Fault::kStaleAfterMove;
    finding.detail = "once objects had moved, " + finding.detail;
  }
  finding.operations = Describe(operations);
  if (best.steps > operations.size()) finding.operations.emplace_back("finalise and destroy");
  return finding;
}

std::string WhyNotApplicable(const TypeRecipe& recipe, Fault fault) {
  switch (fault) {
    case Fault::kSkippedChild:
      return "its elements point to nothing";
    case Fault::kHalfBuilt:
      return "it reaches no safepoint while it is built or torn down";
    case Fault::kStaleAfterMove:
      return "none of its elements may move";
    case Fault::kMissingBarrier:
    case Fault::kEarlyBarrier:
      return recipe.barriers ? "no operation reaches a safepoint" : "it has no barrier";
    case Fault::kDeepRecursion:
      return "it cannot hold a long chain";
    case Fault::kRacyScanner:
      return recipe.guards ? "it has no custom scanner" : "it has no lock";
    default:
      return "it has no custom scanner";
  }
}

}  // namespace

Registry<TypeRecipe>& Types() {
  static Registry<TypeRecipe> registry("type");
  return registry;
}

Validation Validate(const TypeRecipe& recipe, uint64_t seed) {
  if (!recipe.create || !recipe.insert || recipe.capacity == 0) {
    throw UsageError("cannot validate '" + recipe.name + "': the recipe needs " +
                     (!recipe.create   ? "`create`"
                      : !recipe.insert ? "`insert`"
                                       : "a capacity above zero"));
  }
  const Nanos start = Now();
  Validation validation = {recipe.name};
  std::vector<Finding>& findings = validation.findings;
  std::set<Fault> families;
  uint64_t exercised = 0;
  bool all_ran = true;
  std::vector<Operations> sequences = SequencesFor(recipe, seed);
  sequences.push_back(LongChainFor(recipe));
  for (const Operations& operations : sequences) {
    // A long chain would only show the same fault again, and less clearly.
    if (!all_ran && (&operations == &sequences.back() || Now() - start > kSearchTime)) break;
    Attempt attempt = Try(recipe, operations, kPatience);
    if (!attempt.finding) {
      exercised |= attempt.exercised;
      continue;
    }
    all_ran = false;
    const bool hung = attempt.hung;
    if (families.insert(FamilyOf(attempt.finding->fault)).second) {
      Finding finding = Minimise(recipe, operations, std::move(attempt));
      if (std::ranges::count(findings, finding.fault, &Finding::fault) == 0)
        findings.push_back(std::move(finding));
    }
    if (hung) break;
  }
  // A scanner that reads stray memory can show any symptom at all.
  const auto stray = std::ranges::find_if(findings, [](const Finding& finding) {
    return finding.fault == Fault::kWrongExtent || finding.fault == Fault::kHalfBuilt;
  });
  if (stray != findings.end()) findings = {Finding(*stray)};
  for (size_t kind = 0; kind < kFaultKinds; ++kind) {
    using enum Validation::Status;
    const auto fault = static_cast<Fault>(kind);
    Validation::Check& check =
        validation.checks.emplace_back(Validation::Check{fault, kPassed, ""});
    if (std::ranges::count(findings, fault, &Finding::fault) != 0) {
      check.status = kFailed;
    } else if (fault >= Fault::kCrash ? exercised == 0 : (exercised >> kind & 1) == 0) {
      check.status = kNotApplicable;
      check.reason =
          all_ran ? WhyNotApplicable(recipe, fault) : "another fault ends the trials first";
    }
  }
  return validation;
}

std::string Validation::Text() const {
  std::string text = type + (sound() ? ": sound\n" : ": FAULTY\n");
  for (const Check& check : checks) {
    absl::StrAppendFormat(&text, "  %-17s %s\n", std::string(IdOf(check.fault)),
                          check.status == Status::kPassed   ? "passed"
                          : check.status == Status::kFailed ? "FAILED"
                                                            : "not applicable: " + check.reason);
  }
  for (const Finding& finding : findings) text += '\n' + finding.Text() + '\n';
  return text;
}

}  // namespace gclab
