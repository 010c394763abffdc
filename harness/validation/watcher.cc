#include "harness/validation/watcher.h"

#include <algorithm>

#include "harness/validation/diagnosis.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

void AddDescribed(Object* holder, std::vector<ScanReport::Edge>& edges) {
  const auto add = [&](Object** slot) {
    if (*slot != nullptr) edges.push_back({AddressOf(slot), *slot, false});
  };
  SlotScanner scanner(add);
  ScanDescribedSlots(holder, scanner);
}

}  // namespace

void Watcher::Begin(uint32_t step, Doing doing) {
  AdoptNewborn();
  step_ = step;
  doing_ = doing;
  if (doing == Doing::kMoving) arrangements_.clear();
  const Phase phase = doing == Doing::kMoving ? Phase::kScanningMoved : Phase::kOperating;
  heap_.lifeline.Beat(step, static_cast<uint32_t>(phase));
}

void Watcher::End() {
  AdoptNewborn();
  if (!checking_) return;
  Audit(/*settled=*/doing_ != Doing::kFinalising);
  if (suspicion_ && doing_ != Doing::kFinalising) {
    heap_.Fail(suspicion_->fault, suspicion_->holder, suspicion_->address, suspicion_->detail);
  }
}

void Watcher::OnEvent(const char* what) {
  if (scanning()) heap_.Fail(Fault::kSideEffect, scanning_, 0, std::string("the scanner ") + what);
  AdoptNewborn();
}

// Its Fields were given to its constructor, with no barrier.
void Watcher::AdoptNewborn() {
  Object* object = std::exchange(newborn_, nullptr);
  if (object == nullptr) return;
  heap_.objects.insert(object);
  Edges edges;
  AddDescribed(object, edges);
  if (!Unfinished(object) && ShapeOf(object).scan != nullptr && checking_) {
    // A scanner may report Fields too.
    for (const ScanReport::Edge& edge : Scan(object, /*settled=*/false)) {
      if (edge.slot - AddressOf(object) < SizeOf(object) && heap_.objects.contains(edge.target)) {
        edges.push_back(edge);
      }
    }
  }
  for (const ScanReport::Edge& edge : edges) ++heap_.stored[object][edge.target];
}

bool Watcher::Unfinished(Object* holder) const {
  RootSet roots;
  heap_.mutator->AddRoots(roots);
  return std::ranges::count(roots.unfinished, holder) != 0;
}

void Watcher::OnSafepoint(Thread& /*thread*/) {
  OnEvent("allocates, polls or takes a PMC");
  if (!checking_) return;
  const bool building = doing_ == Doing::kCreating || doing_ == Doing::kFinalising;
  if (building && !heap_.objects.empty()) Exercised(Fault::kHalfBuilt);
  if (!building && heap_.recipe.barriers) Exercised(Fault::kEarlyBarrier);
  Audit(/*settled=*/false);
}

void Watcher::OnAllocate(Thread& /*thread*/, void* memory, size_t /*size*/) {
  newborn_ = static_cast<Object*>(memory);
}

void Watcher::OnWrite(Thread& /*thread*/, const Write& write) {
  OnEvent("stores a reference");
  if (write.holder == nullptr) return;
  if (heap_.old_copies.contains(write.holder) || heap_.old_copies.contains(write.old_value) ||
      heap_.old_copies.contains(write.new_value)) {
    heap_.Fail(Fault::kStaleAfterMove, heap_.subject, 0, "it used an object's old address");
  }
  if (write.old_value != nullptr) --heap_.stored[write.holder][write.old_value];
  if (write.new_value != nullptr) ++heap_.stored[write.holder][write.new_value];
  // A store to a slot is atomic, and needs no guard.
  if (write.slot != nullptr) arrangements_.erase(write.holder);
}

void Watcher::OnEditBegin(Thread& /*thread*/, Object* holder) {
  OnEvent("opens an edit guard");
  if (open_edits_[holder]++ == 0 && checking_ && heap_.recipe.guards && !Unfinished(holder)) {
    CheckArrangement(holder, Scan(holder, /*settled=*/true));
  }
}

void Watcher::OnEditEnd(Thread& /*thread*/, Object* holder) {
  if (--open_edits_[holder] != 0) return;
  arrangements_.erase(holder);
  if (checking_ && heap_.recipe.guards && !Unfinished(holder) && std::uncaught_exceptions() == 0) {
    arrangements_[holder] = Scan(holder, /*settled=*/true);
  }
}

Watcher::Edges Watcher::Scan(Object* holder, bool settled) {
  if (ShapeOf(holder).scan == nullptr) return {};
  const Phase phase = doing_ == Doing::kMoving ? Phase::kScanningMoved
                      : settled                ? Phase::kScanning
                                               : Phase::kScanningUnfinished;
  heap_.lifeline.Beat(step_, static_cast<uint32_t>(phase));
  scanning_ = holder;
  ScanReport report = ScanReport::Of(holder, heap_.ExactMemoryOf(holder));
  const bool repeats = report.edges == ScanReport::Of(holder, {}).edges;
  scanning_ = nullptr;
  heap_.lifeline.Beat(step_, static_cast<uint32_t>(Phase::kOperating));
  if (report.written != 0) {
    heap_.Fail(Fault::kSideEffect, holder, report.written,
               "the scanner writes to the object, or locks it");
  }
  if (!repeats) heap_.Fail(Fault::kSideEffect, holder, 0, "a second scan reports something else");
  Exercised(Fault::kSideEffect);
  deepest_ = std::max(deepest_, {report.stack_bytes, holder});
  return std::move(report.edges);
}

void Watcher::Audit(bool settled) {
  std::map<Object*, Edges> graph;
  for (Object* holder : heap_.objects) {
    if (LayoutOf(holder).contents == Layout::kLeaf && !heap_.stored.contains(holder)) continue;
    Edges& edges = graph[holder] = Scan(holder, settled);
    if (settled) CheckArrangement(holder, edges);
    AddDescribed(holder, edges);
    CheckTargets(holder, edges, settled);
  }
  // A skipped child's slots are also reported twice, so what is missing comes first.
  std::optional<std::pair<Object*, uintptr_t>> duplicate;
  std::set<uintptr_t> slots;
  for (const auto& [holder, edges] : graph) {
    for (const ScanReport::Edge& edge : edges) {
      if (edge.slot == 0 || slots.insert(edge.slot).second) continue;
      const auto owner = std::ranges::find_if(graph, [&](const auto& other) {
        return !heap_.Holds(other.first) && std::ranges::count(other.second, edge) != 0;
      });
      duplicate = {owner == graph.end() ? holder : owner->first, edge.slot};
    }
  }
  for (const auto& [holder, edges] : graph) {
    if (!duplicate) CheckCounts(holder, edges, settled);
    if (!duplicate || !settled) continue;
    for (const auto& [target, count] : heap_.stored[holder]) {
      if (count > 0 && std::ranges::count(edges, target, &ScanReport::Edge::target) == 0) {
        CheckCounts(holder, edges, settled);
      }
    }
  }
  if (!settled) return;
  if (duplicate) {
    heap_.Fail(Fault::kDuplicateEdge, duplicate->first, duplicate->second,
               "a slot is reported twice");
  }
  std::set<Object*> reached = {heap_.subject};
  for (std::vector<Object*> unvisited = {heap_.subject}; !unvisited.empty();) {
    const Edges& edges = graph[unvisited.back()];
    unvisited.pop_back();
    for (const ScanReport::Edge& edge : edges) {
      if (reached.insert(edge.target).second) unvisited.push_back(edge.target);
      if (edge.slot != 0) earlier_slots_.insert(edge.slot);
      earlier_targets_.insert(edge.target);
    }
  }
  for (const TrialHeap::Entry& entry : heap_.entries) {
    if (!reached.contains(entry.item)) Diagnosis::OfLostElement(heap_, entry.item);
    if (!graph[entry.item].empty()) Exercised(Fault::kSkippedChild);
  }
}

void Watcher::CheckTargets(Object* holder, const Edges& edges, bool settled) {
  for (const ScanReport::Edge& edge : edges) {
    if (heap_.objects.contains(edge.target)) {
      if (!edge.bare || edge.target->Has(header::kPinned) ||
          !heap_.stored[holder].contains(edge.target))
        continue;
      heap_.Fail(Fault::kStaleAfterMove, holder, 0,
                 "it reports a reference by value, but did not get it from Edit::AddBare");
    }
    if (doing_ == Doing::kMoving || heap_.old_copies.contains(edge.target)) {
      heap_.Fail(Fault::kStaleAfterMove, holder, edge.slot,
                 "it still reports an old address, after the slots that it gave were updated");
    }
    if (settled) {
      Diagnosis{heap_, holder, edges, earlier_slots_, earlier_targets_, false, {}}.OfGarbage(edge);
    }
    const char* detail =
        "at a safepoint while it is being built or torn down, it reports a word that is no object";
    if (doing_ == Doing::kFinalising) heap_.Fail(Fault::kHalfBuilt, holder, edge.slot, detail);
    suspicion_ = {Fault::kHalfBuilt, holder, edge.slot, detail};
  }
}

void Watcher::CheckCounts(Object* holder, const Edges& edges, bool settled) {
  if (!settled && !heap_.recipe.barriers) return;
  TrialHeap::Counts missing = heap_.stored[holder];
  for (const ScanReport::Edge& edge : edges) --missing[edge.target];
  std::erase_if(missing, [](const auto& entry) { return entry.second == 0; });
  if (missing.empty()) return;
  if (!settled) {
    if (suspicion_ && suspicion_->fault == Fault::kHalfBuilt) return;
    suspicion_ = {doing_ == Doing::kCreating ? Fault::kHalfBuilt : Fault::kEarlyBarrier, holder, 0,
                  "a safepoint came between a barrier and the store that the scanner sees"};
    return;
  }
  checking_ = false;
  const Diagnosis diagnosis = {
      heap_, holder, edges, earlier_slots_, earlier_targets_, doing_ == Doing::kInserting, grow_};
  for (const auto& [target, count] : missing) {
    if (count > 0) diagnosis.OfTooFew(target);
  }
  diagnosis.OfTooMany(missing.begin()->first);
}

void Watcher::CheckArrangement(Object* holder, const Edges& scanned) {
  if (!heap_.recipe.guards || ShapeOf(holder).scan == nullptr) return;
  Exercised(Fault::kRacyScanner);
  const Edges& before = arrangements_.try_emplace(holder, scanned).first->second;
  if (before == scanned || suspicion_) return;
  const auto changed = std::ranges::mismatch(scanned, before).in1;
  suspicion_ = {Fault::kRacyScanner, holder, changed == scanned.end() ? 0 : changed->slot,
                "what the scanner reads changed outside an edit guard, where a concurrent marker "
                "may be in it"};
}

}  // namespace gclab
