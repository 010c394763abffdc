#include "harness/results/difference.h"

#include <algorithm>
#include <array>

#include "harness/statistics/bootstrap.h"
#include "harness/statistics/significance.h"
#include "heap/bytes.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

constexpr double kSignificance = 0.05;

// The same bytes if possible, else the same multiple of the live bytes.
const Cell* Counterpart(const Dataset& others, const Case& wanted, const Cell& cell) {
  for (const Case& other : others.cases) {
    if (other.variant != wanted.variant || other.threads != wanted.threads) continue;
    if (const Cell* same = other.Find(cell.series, cell.heap_bytes)) return same;
    for (const Cell& candidate : other.cells) {
      if (candidate.series == cell.series && candidate.HeapLabel() == cell.HeapLabel())
        return &candidate;
    }
  }
  return nullptr;
}

void CheckSameWork(const Cell& before, const Cell& after, const std::string& label) {
  for (const char* field : {"seed", "input_hash", "verify", "stress"}) {
    if (FieldOf(*before.runs.front(), field) != FieldOf(*after.runs.front(), field)) {
      throw UsageError("the two results differ in " + std::string(field) + " for " + label +
                       ", so they did not do the same work");
    }
  }
}

}  // namespace

const char* CellChange::VerdictName() const {
  constexpr std::array kNames = {"no detectable change", "improvement", "regression",
                                 "newly failing",        "missing",     "not comparable"};
  return kNames.at(verdict);
}

std::vector<CellChange> CompareResults(const Dataset& before, const Dataset& after,
                                       const Metric& metric, double threshold) {
  struct Tested {
    size_t change;
    std::vector<double> before, after;
  };
  std::vector<CellChange> changes;
  std::vector<Tested> tested;
  for (const Case& group : before.cases) {
    for (const Cell& cell : group.cells) {
      CellChange& change = changes.emplace_back();
      change.label = group.label + ", " + cell.HeapLabel() + ", " + cell.series;
      const Cell* other = Counterpart(after, group, cell);
      if (other == nullptr) {
        change.verdict = CellChange::kMissing;
        continue;
      }
      CheckSameWork(cell, *other, change.label);
      if (!cell.complete() || !other->complete()) {
        const bool worse = cell.complete() || (!cell.ok.empty() && other->ok.empty()) ||
                           (other->Broken() && !cell.Broken());
        if (worse) change.verdict = CellChange::kNewlyFailing;
        change.note = "was " + cell.Outcomes() + "; now " + other->Outcomes();
        continue;
      }
      if (other->heap_bytes != cell.heap_bytes) {
        change.note = "the heap was " + FormatBytes(cell.heap_bytes) + " and is " +
                      FormatBytes(other->heap_bytes) + "; see compare --baseline";
      }
      Tested pair = {changes.size() - 1, cell.Values(metric), other->Values(metric)};
      if (!pair.before.empty() && !pair.after.empty()) tested.push_back(std::move(pair));
    }
  }
  if (std::ranges::all_of(
          changes, [](const CellChange& one) { return one.verdict == CellChange::kMissing; })) {
    throw UsageError(
        "the two results have no cell in common: no workload, thread count, heap and collector is "
        "in both");
  }

  std::vector<double> p_values;
  p_values.reserve(tested.size());
  for (const Tested& pair : tested) p_values.push_back(WelchPValue(pair.before, pair.after));
  p_values = HolmAdjust(p_values);
  for (size_t index = 0; index < tested.size(); ++index) {
    const Tested& pair = tested[index];
    CellChange& change = changes[pair.change];
    change.before = Mean(pair.before);
    change.after = Mean(pair.after);
    change.ratio = RatioOfMeans(pair.after, pair.before);
    change.p_value = p_values[index];
    change.detectable = SmallestDetectableChange(
        pair.before, pair.after, kSignificance / static_cast<double>(tested.size()));
    change.verdict = CellChange::kUnchanged;
    if (change.p_value >= kSignificance) continue;
    if (change.after > change.before * (1 + threshold)) change.verdict = CellChange::kRegressed;
    if (change.after < change.before * (1 - threshold)) change.verdict = CellChange::kImproved;
  }
  return changes;
}

}  // namespace gclab
