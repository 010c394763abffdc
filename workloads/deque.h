#pragma once

#include <deque>

#include "heap/gclab.h"

namespace gclab {

// A std::deque in the heap. One scanner serves every element type that Trace knows.
template <class T>
struct Deque : Object {
  Deque(Birth birth, Mutator& m) : Object(birth), items(OwnedBy(m, this)) {}
  void Scan(Scanner& scanner) { Trace(scanner, items); }

  std::deque<T, Owned<T>> items;
};

}  // namespace gclab
