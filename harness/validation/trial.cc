#include "harness/validation/trial.h"

#include <malloc.h>

#include <algorithm>
#include <random>

#include "absl/strings/str_format.h"
#include "harness/validation/trial_heap.h"
#include "harness/validation/watcher.h"

namespace gclab {
namespace {

// Each has a child, which only its own shape should report.
struct Sentinel : Object {
  Field<Sentinel> child;
  static constexpr auto kShape = Fields(&Sentinel::child);
};

class Trial {
 public:
  Trial(const TypeRecipe& recipe, Lifeline& lifeline) : recipe_(recipe), heap_{recipe, lifeline} {}

  [[noreturn]] void Run(const Operations& operations) {
    // glibc then fills new memory with the poison, and freed memory with its complement.
    mallopt(M_PERTURB, static_cast<uint8_t>(~kPoisonByte));
    Heap heap(TrialHeap::OptionsFor(watcher_));
    heap.Attach("validator", [&](Mutator& m) {
      heap_.mutator = &m;
      try {
        Perform(operations);
      } catch (const std::exception& error) {
        Blame(error);
      }
      // Tearing the heap down would run the finalisers again.
      heap_.lifeline.Conclude(kNoFault, {});
    });
    std::abort();
  }

 private:
  using Doing = Watcher::Doing;

  static constexpr size_t kToleratedStackGrowth = 24 * kKiB;

  Mutator& m() const { return *heap_.mutator; }

  void Perform(const Operations& operations) {
    watcher_.Begin(0, Doing::kCreating);
    heap_.subject = recipe_.create(m()).get();
    if (heap_.subject == nullptr) throw UsageError("`create` returned null");
    if (recipe_.shared) m().Share(heap_.subject);
    watcher_.End();
    size_t first_depth = 0;
    for (const Operation& operation : operations) {
      ++step_;
      checking_ = !IsLongChain(operations) || step_ == 1 || step_ == operations.size();
      Apply(operation);
      if (step_ == 1) first_depth = watcher_.deepest().first;
    }
    if (const auto [depth, holder] = watcher_.deepest();
        step_ != 0 && depth > first_depth + kToleratedStackGrowth) {
      heap_.Fail(Fault::kDeepRecursion, holder, 0,
                 absl::StrFormat("the scanner's stack grew to %s for %d elements",
                                 FormatBytes(depth), heap_.entries.size()));
    }
    if (IsLongChain(operations)) Mark(Fault::kDeepRecursion);
    if (recipe_.shared) Mark(Fault::kRacyScanner);
    TearDown();
  }

  void TearDown() {
    Object* subject = heap_.subject;
    const Shape& shape = ShapeOf(subject);
    watcher_.Begin(++step_, Doing::kFinalising);
    if (shape.finalise != nullptr && subject->Has(header::kSpecial)) {
      const std::optional<Held> held =
          IsPmc(subject) ? std::optional<Held>(std::in_place, m(), subject) : std::nullopt;
      shape.finalise(subject, m());
      watcher_.End();
      if (!recipe_.foreign) Mark(Fault::kHalfBuilt);
    }
    if (shape.destroy != nullptr) shape.destroy(subject);
  }

  void Mark(Fault fault) const { heap_.lifeline.Mark(static_cast<uint32_t>(fault)); }

  [[noreturn]] void Blame(const std::exception& error) {
    const std::string what = error.what();
    if (dynamic_cast<const UsageError*>(&error) != nullptr)
      heap_.lifeline.Conclude(kBadRecipe, {what});
    if (const auto* named = dynamic_cast<const ScannerFault*>(&error)) {
      heap_.Fail(named->finding.fault, heap_.subject, 0, named->finding.detail);
    }
    const Fault fault = watcher_.scanning() ? Fault::kSideEffect
                        : dynamic_cast<const SafepointInEdit*>(&error) != nullptr
                            ? Fault::kEarlyBarrier
                            : Fault::kCrash;
    heap_.Fail(fault, heap_.subject, 0, "it threw: " + what);
  }

  TypeRecipe::At UseOf(Object* self, const Place& place, Object* item) const {
    return {place, m(), m().Hold(self), m().Hold(item)};
  }

  Object* NewElement() {
    watcher_.set_checking(false);
    Object* element =
        recipe_.element ? recipe_.element(m()).get() : m().New<Sentinel>(m().New<Sentinel>()).get();
    if (element == nullptr) throw UsageError("`element` returned null");
    watcher_.set_checking(checking_);
    return element;
  }

  // Another object of the type, which holds an element.
  Object* NewNested(const Place& place) {
    watcher_.Begin(step_, Doing::kCreating);
    Object* nested = recipe_.create(m()).get();
    watcher_.End();
    Object* item = NewElement();
    watcher_.Begin(step_, Doing::kInserting);
    auto use = UseOf(nested, {0, place.key, place.choice}, item);
    recipe_.insert(use);
    watcher_.End();
    return nested;
  }

  bool Insert(const Operation& operation) {
    if (heap_.entries.size() >= recipe_.capacity) return false;
    Place place = PlaceFor(operation);
    if (!keys_.insert(place.key).second) return true;
    place.index = free_indexes_.empty() ? heap_.entries.size()
                                        : free_indexes_.extract(free_indexes_.begin()).value();
    const bool nest = operation.kind == Operation::kNest && !recipe_.element;
    Object* item = nest ? NewNested(place) : NewElement();
    watcher_.Begin(step_, Doing::kInserting);
    auto use = UseOf(heap_.subject, place, item);
    recipe_.insert(use);
    heap_.entries.push_back({place, item});
    for (const Fault fault : {Fault::kMissedEdge, Fault::kDuplicateEdge, Fault::kUnownedEdge,
                              Fault::kNotAPointer, Fault::kWrongExtent, Fault::kHiddenPointer}) {
      Mark(fault);
    }
    if (recipe_.barriers) Mark(Fault::kMissingBarrier);
    return true;
  }

  static Place PlaceFor(const Operation& operation) {
    return {0, kPlantedKeys.begin + operation.key * kGranule, operation.choice};
  }

  // Returns the entry that came back.
  auto LookUp(const decltype(TypeRecipe::find)& action, const char* name, uint8_t choice) {
    const TrialHeap::Entry wanted = heap_.entries[choice % heap_.entries.size()];
    auto use = UseOf(heap_.subject, wanted.place, wanted.item);
    Object* item = action(use).get();
    if (heap_.old_copies.contains(item)) {
      heap_.Fail(Fault::kStaleAfterMove, heap_.subject, 0,
                 absl::StrFormat("`%s` gave back an element's old address", name));
    }
    const auto entry = std::ranges::find(heap_.entries, item, &TrialHeap::Entry::item);
    if (entry == heap_.entries.end()) {
      heap_.Fail(Fault::kCrash, heap_.subject, 0,
                 absl::StrFormat("`%s` gave back %s", name,
                                 item == nullptr ? "nothing" : "something that is not an element"));
    }
    return entry;
  }

  void Apply(const Operation& operation) {
    watcher_.set_checking(checking_);
    watcher_.Begin(step_, operation.kind == Operation::kMove ? Doing::kMoving : Doing::kChanging);
    switch (operation.kind) {
      case Operation::kInsert:
      case Operation::kNest:
        if (!Insert(operation)) return;
        break;
      case Operation::kRemove: {
        if (!recipe_.remove || heap_.entries.empty()) return;
        const auto entry = LookUp(recipe_.remove, "remove", operation.choice);
        heap_.removed.insert(entry->item);
        free_indexes_.insert(entry->place.index);
        heap_.entries.erase(entry);
        break;
      }
      case Operation::kFind:
        if (!recipe_.find || heap_.entries.empty()) return;
        LookUp(recipe_.find, "find", operation.choice);
        break;
      case Operation::kBorrow:
      case Operation::kChange: {
        const bool lend = operation.kind == Operation::kBorrow;
        const auto& action = lend ? recipe_.borrow : recipe_.change;
        if (!action) return;
        Object* item = lend ? *heap_.borrowed.insert(NewElement()).first : nullptr;
        auto use = UseOf(heap_.subject, PlaceFor(operation), item);
        action(use);
        break;
      }
      case Operation::kMove:
        if (recipe_.foreign) return;
        if (heap_.MoveEverything()) Mark(Fault::kStaleAfterMove);
    }
    watcher_.End();
  }

  bool Grow() {
    checking_ = false;
    return Insert(
        {Operation::kInsert, static_cast<uint32_t>(probes_()), static_cast<uint8_t>(probes_())});
  }

  const TypeRecipe& recipe_;
  TrialHeap heap_;
  Watcher watcher_{heap_, [this] { return Grow(); }};
  uint32_t step_ = 0;
  bool checking_ = true;
  std::set<uintptr_t> keys_;
  std::set<size_t> free_indexes_;
  std::mt19937 probes_;
};

}  // namespace

void RunTrial(const TypeRecipe& recipe, const Operations& operations, Lifeline& lifeline) {
  Trial(recipe, lifeline).Run(operations);
}

}  // namespace gclab
