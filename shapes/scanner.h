#pragma once

#include <cstdint>

#include "shapes/object.h"

namespace gclab {

// What a type's `void Scan(Scanner&)` reports its references to. Scan reports each strong reference
// once, changes nothing, and neither allocates nor locks. Null may be reported.
class Scanner {
 public:
  // A slot, which a moving collector may update.
  virtual void Slot(Object** slot) = 0;

  // A word that holds a reference in all but the bits of `tag_mask`.
  virtual void Tagged(uintptr_t* word, uintptr_t tag_mask) {
    Object* target = At(*word & ~tag_mask);
    Slot(&target);
    const uintptr_t updated = AddressOf(target) | (*word & tag_mask);
    if (updated != *word) *word = updated;
  }

  // A reference that cannot be updated, such as a hash key. It must come from Edit::AddBare.
  virtual void Bare(Object* target) { Slot(&target); }

 protected:
  ~Scanner() = default;
};

// Hands each slot to a function.
template <class Visit>
class SlotScanner final : public Scanner {
 public:
  explicit SlotScanner(Visit& visit) : visit_(visit) {}
  void Slot(Object** slot) override { visit_(slot); }

 private:
  Visit& visit_;
};

}  // namespace gclab
