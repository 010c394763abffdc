#pragma once

#include <map>
#include <set>
#include <vector>

#include "harness/validation/isolation.h"
#include "harness/validation/recipe.h"
#include "heap/observer.h"
#include "heap/scan_report.h"
#include "heap/scanner_fault.h"

namespace gclab {

// Where a trial was, should it die.
enum class Phase : uint8_t { kOperating, kScanning, kScanningUnfinished, kScanningMoved };

// What a trial knows of its heap without asking a scanner. Nothing in that heap is ever freed.
struct TrialHeap {
  struct Entry {
    Place place;
    Object* item;
  };
  using Counts = std::map<Object*, int>;

  // Options for the one heap of a forked child. Its collector poisons new memory, and does nothing
  // else.
  static HeapOptions OptionsFor(HeapObserver& observer);

  // The object, or the foreign struct behind it, and then the blocks that it is known to own.
  std::vector<Range> ExactMemoryOf(Object* holder) const;
  std::vector<Range> LikelyMemoryOf(Object* holder) const;
  // How the type would store a reference to the object.
  std::vector<uintptr_t> WordsFor(Object* target) const;
  bool Holds(const Object* item) const;

  // Copies each object that may move, poisons the old copy, and lets the scanners update their
  // slots. Returns whether anything that they reported has moved.
  bool MoveEverything();

  // `holder` is the object at fault, and `address` the word, or zero.
  void Suggest(Fault fault, Object* holder, uintptr_t address, const std::string& detail) const;
  [[noreturn]] void Fail(Fault fault, Object* holder, uintptr_t address,
                         const std::string& detail) const;

  const TypeRecipe& recipe;
  Lifeline& lifeline;
  Mutator* mutator = nullptr;
  Object* subject = nullptr;
  std::vector<Entry> entries = {};
  std::set<Object*> objects = {};
  std::set<Object*> old_copies = {};
  std::set<Object*> borrowed = {};
  std::set<Object*> removed = {};
  // For each holder, what its barriers have added and not removed. A count stays when it is zero.
  std::map<Object*, Counts> stored = {};
};

}  // namespace gclab
