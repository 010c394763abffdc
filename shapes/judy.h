#pragma once

// Scanners for Judy arrays. A program that includes this links with -lJudy.

#include <Judy.h>

#include "shapes/scanner.h"

namespace gclab {

// For a JudyL array whose values are references, from Edit::Add.
inline void TraceJudyValues(Scanner& scanner, Pcvoid_t array) {
  Word_t index = 0;
  for (PPvoid_t value = JudyLFirst(array, &index, PJE0); value != nullptr;
       value = JudyLNext(array, &index, PJE0)) {
    scanner.Slot(reinterpret_cast<Object**>(value));
  }
}

// For a JudyL array whose indexes are references, from Edit::AddBare. Judy spreads an index over
// the levels of its tree, so no word holds it.
inline void TraceJudyIndexes(Scanner& scanner, Pcvoid_t array) {
  Word_t index = 0;
  for (PPvoid_t value = JudyLFirst(array, &index, PJE0); value != nullptr;
       value = JudyLNext(array, &index, PJE0)) {
    scanner.Bare(At(index));
  }
}

// The same for a Judy1 set.
inline void TraceJudySet(Scanner& scanner, Pcvoid_t set) {
  Word_t index = 0;
  for (int found = Judy1First(set, &index, PJE0); found == 1;
       found = Judy1Next(set, &index, PJE0)) {
    scanner.Bare(At(index));
  }
}

}  // namespace gclab
