#include "harness/validation/diagnosis.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "harness/validation/memory_search.h"
#include "harness/validation/operation.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

using Reported = std::vector<ScanReport::Edge>;

ptrdiff_t TimesReported(const Reported& edges, const Object* target) {
  return std::ranges::count(edges, target, &ScanReport::Edge::target);
}

uintptr_t First(const std::vector<uintptr_t>& addresses) {
  return addresses.empty() ? 0 : addresses.front();
}

int TimesStored(const TrialHeap& heap, Object* holder, Object* target) {
  const auto counts = heap.stored.find(holder);
  if (counts == heap.stored.end() || !counts->second.contains(target)) return 0;
  return counts->second.at(target);
}

bool Planted(uintptr_t word) {
  constexpr int kMaxTagBits = 4;
  for (int shift = 0; shift <= kMaxTagBits; ++shift) {
    if (kPlantedKeys.Contains(word >> shift) || kPlantedKeys.Contains(word << shift)) return true;
  }
  return false;
}

// Whether the elements in `block` are missed at one end of it, or at a fixed stride.
bool MissedByExtent(const TrialHeap& heap, Range block, const Reported& edges) {
  std::map<uintptr_t, bool> reported_at;
  for (const TrialHeap::Entry& entry : heap.entries) {
    if (const uintptr_t at = First(FindWords({block}, heap.WordsFor(entry.item)))) {
      reported_at[at] = TimesReported(edges, entry.item) != 0;
    }
  }
  std::vector<bool> reported;
  reported.reserve(reported_at.size());
  for (const auto& entry : reported_at) reported.push_back(entry.second);
  if (std::ranges::count(reported, true) == 0) return false;
  const auto changes_after = [&](size_t period) {
    size_t changes = 0;
    for (size_t at = period; at < reported.size(); ++at) {
      changes += reported[at] != reported[at - period] ? 1 : 0;
    }
    return changes;
  };
  const bool dense =
      reported_at.rbegin()->first - reported_at.begin()->first < reported.size() * kGranule;
  return changes_after(1) == 1 ||
         (dense && (changes_after(2) == 0 || changes_after(3) == 0 || changes_after(4) == 0));
}

}  // namespace

void Diagnosis::OfGarbage(const ScanReport::Edge& edge) const {
  constexpr uintptr_t kSmallNumbers = 65536;
  const uintptr_t word = AddressOf(edge.target);
  const std::vector<Range> memory = heap.LikelyMemoryOf(holder);
  const uintptr_t at = edge.slot != 0 ? edge.slot : First(FindWords(memory, {word}));
  const auto inside = [&](Range range) { return range.Contains(at); };
  const bool poison = static_cast<uint16_t>(word >> 16) == kPoisonByte * 0x101;
  const bool junk = word >= kSmallNumbers && !inside(memory.front()) && !Readable(word);
  if (!Planted(word) && (poison || junk || (at != 0 && std::ranges::none_of(memory, inside)))) {
    heap.Fail(Fault::kWrongExtent, holder, at,
              absl::StrFormat("it reports %#x, from memory that holds no element", word));
  }
  heap.Fail(Fault::kNotAPointer, holder, at,
            absl::StrFormat("it reports %#x, which is %s", word,
                            Planted(word) ? "a key that it was given as data" : "not an object"));
}

void Diagnosis::OfTooFew(Object* target) const {
  constexpr int kProbes = 20;
  std::vector<Range> memory = heap.LikelyMemoryOf(holder);
  std::vector<uintptr_t> places = FindWords(memory, heap.WordsFor(target));
  std::erase_if(places, [&](uintptr_t at) {
    return std::ranges::count(edges, at, &ScanReport::Edge::slot) != 0;
  });
  const uintptr_t at = First(places);
  const bool dropped = at == 0 && earlier_targets.contains(target) && !heap.Holds(target);
  if (heap.removed.contains(target) || dropped) {
    heap.Fail(Fault::kMissingBarrier, holder, at, "a reference went, and no barrier was told");
  }
  for (const ScanReport::Edge& edge : edges) {
    if (TimesStored(heap, target, edge.target) > 0 && TimesStored(heap, holder, edge.target) == 0) {
      heap.Fail(Fault::kSkippedChild, holder, at,
                "it reports what a child points to, but not the child");
    }
  }
  if (LayoutOf(holder).contents == Layout::kLeaf) {
    heap.Fail(Fault::kHiddenPointer, holder, at,
              "it holds a reference, but is declared to have none");
  }
  const std::string missed = heap.Holds(target) ? "an element" : "a " + ShapeOf(target).name;
  const std::string sometimes = missed + " is reported in some states and not in others";
  if (earlier_slots.contains(at) || earlier_targets.contains(target)) {
    heap.Fail(Fault::kWrongExtent, holder, at, sometimes);
  }
  const bool visible = at != 0 || !heap.recipe.foreign;
  heap.Suggest(visible ? Fault::kMissedEdge : Fault::kHiddenPointer, holder, at,
               missed + " is stored, but is not reported" +
                   (visible ? "" : ", and no word of the struct holds its address"));
  const auto rescan = [&] { return ScanReport::Of(holder, {}).edges; };
  const ptrdiff_t before = TimesReported(rescan(), target);
  const std::string place = PlaceIn(memory, at);
  const auto fail_by_extent = [&](const std::string& detail) {
    heap.lifeline.Conclude(static_cast<int>(Fault::kWrongExtent), {place, detail, ""});
  };
  for (int probe = 0; probe < kProbes && grow(); ++probe) {
    if (TimesReported(rescan(), target) > before) fail_by_extent(sometimes);
  }
  memory = heap.LikelyMemoryOf(holder);
  for (size_t block = 1; block < memory.size() && before == 0; ++block) {
    if (!FindWords({memory[block]}, heap.WordsFor(target)).empty() &&
        MissedByExtent(heap, memory[block], rescan())) {
      fail_by_extent(missed + " is missed, but others in its array are reported");
    }
  }
  _exit(0);
}

void Diagnosis::OfTooMany(Object* target) const {
  std::vector<uintptr_t> slots;
  for (const ScanReport::Edge& edge : edges) {
    if (edge.target == target) slots.push_back(edge.slot);
  }
  const std::vector<Range> memory = heap.LikelyMemoryOf(holder);
  const std::vector<uintptr_t> places = FindWords(memory, heap.WordsFor(target));
  const bool by_value = std::ranges::count(slots, 0) != 0;
  // A cached pointer is usually a member of the object, which comes first.
  const uintptr_t at =
      by_value ? First(places) : *std::ranges::min_element(slots, {}, [&](uintptr_t slot) {
        return !memory.front().Contains(slot);
      });
  if (heap.borrowed.contains(target)) {
    heap.Fail(Fault::kUnownedEdge, holder, at, "it reports a pointer that it only borrowed");
  }
  if (by_value && places.size() < slots.size()) {
    heap.Fail(Fault::kDuplicateEdge, holder, at,
              absl::StrFormat("it reports a reference %d times, but holds it %d times",
                              slots.size(), places.size()));
  }
  const int stored = TimesStored(heap, holder, target);
  const auto counts = heap.stored.find(holder);
  if (stored < 0 || counts == heap.stored.end() || !counts->second.contains(target)) {
    heap.Fail(Fault::kMissingBarrier, holder, at, "a reference came, and no barrier was told");
  }
  const bool old_slots = std::ranges::all_of(slots, [&](uintptr_t slot) {
    return slot == 0 || earlier_slots.contains(slot) || !memory.front().Contains(slot);
  });
  if (!inserting && old_slots) {
    heap.Fail(Fault::kWrongExtent, holder, by_value ? at : slots.back(),
              "it still reports a slot that is no longer in use");
  }
  heap.Fail(
      Fault::kUnownedEdge, holder, at,
      absl::StrFormat("it reports %d references to an object, but owns %d", slots.size(), stored));
}

void Diagnosis::OfLostElement(const TrialHeap& heap, Object* item) {
  const std::string detail = "an element is kept where neither a scanner nor a barrier sees it";
  for (Object* holder : heap.objects) {
    if (holder == item || heap.Holds(holder)) continue;
    if (const uintptr_t at = First(FindWords(heap.LikelyMemoryOf(holder), heap.WordsFor(item)))) {
      heap.Fail(Fault::kHiddenPointer, holder, at, detail);
    }
  }
  heap.Fail(Fault::kHiddenPointer, heap.subject, 0, detail);
}

}  // namespace gclab
