#pragma once

#include <functional>
#include <set>

#include "harness/validation/trial_heap.h"

namespace gclab {

// Names the fault behind a scan that disagrees with what is known to be stored. Whether there is a
// fault is settled exactly, before this. Its kind is inferred from where the words lie.
struct Diagnosis {
  // A reported value is no object.
  [[noreturn]] void OfGarbage(const ScanReport::Edge& edge) const;
  [[noreturn]] void OfTooFew(Object* target) const;
  [[noreturn]] void OfTooMany(Object* target) const;
  // An element is unreachable, though every holder agrees with its barriers.
  [[noreturn]] static void OfLostElement(const TrialHeap& heap, Object* item);

  const TrialHeap& heap;
  Object* holder;
  const std::vector<ScanReport::Edge>& edges;
  const std::set<uintptr_t>& earlier_slots;  // That any scan before this one reported.
  const std::set<Object*>& earlier_targets;  // The same for their targets.
  bool inserting;
  // Adds an element, unchecked. Returns false if there is no room.
  std::function<bool()> grow;
};

}  // namespace gclab
