#pragma once

#include <functional>
#include <optional>

#include "harness/validation/trial_heap.h"

namespace gclab {

// Keeps a TrialHeap up to date, and holds every scanner in it to that: at each safepoint, at each
// end of an edit guard, and after each operation. A fault ends the process.
class Watcher final : public HeapObserver {
 public:
  enum class Doing : uint8_t { kCreating, kInserting, kChanging, kMoving, kFinalising };

  Watcher(TrialHeap& heap, std::function<bool()> grow) : heap_(heap), grow_(std::move(grow)) {}

  void Begin(uint32_t step, Doing doing);
  // Checks everything.
  void End();
  // Stores are still counted while nothing is being checked.
  void set_checking(bool checking) { checking_ = checking; }
  bool scanning() const { return scanning_ != nullptr; }
  // The most stack that a scanner has used, and whose scanner it was.
  std::pair<size_t, Object*> deepest() const { return deepest_; }

  void OnSafepoint(Thread& thread) override;
  void OnAllocate(Thread& thread, void* memory, size_t size) override;
  void OnWrite(Thread& thread, const Write& write) override;
  void OnEditBegin(Thread& thread, Object* holder) override;
  void OnEditEnd(Thread& thread, Object* holder) override;

 private:
  using Edges = std::vector<ScanReport::Edge>;
  struct Suspicion {
    Fault fault;
    Object* holder;
    uintptr_t address;
    const char* detail;
  };

  void OnEvent(const char* what);
  void AdoptNewborn();
  bool Unfinished(Object* holder) const;
  Edges Scan(Object* holder, bool settled);
  void Audit(bool settled);
  void CheckTargets(Object* holder, const Edges& edges, bool settled);
  void CheckCounts(Object* holder, const Edges& edges, bool settled);
  void CheckArrangement(Object* holder, const Edges& scanned);
  void Exercised(Fault fault) const { heap_.lifeline.Mark(static_cast<uint32_t>(fault)); }

  TrialHeap& heap_;
  std::function<bool()> grow_;
  bool checking_ = true;
  uint32_t step_ = 0;
  Doing doing_ = Doing::kCreating;
  Object* newborn_ = nullptr;
  Object* scanning_ = nullptr;
  std::map<Object*, int> open_edits_;
  // What each scanner reported when its object was last allowed to change.
  std::map<Object*, Edges> arrangements_;
  std::set<uintptr_t> earlier_slots_;
  std::set<Object*> earlier_targets_;
  // Seen during the operation. It stands unless the end of the operation shows something worse.
  std::optional<Suspicion> suspicion_;
  std::pair<size_t, Object*> deepest_;
};

}  // namespace gclab
