#pragma once

#include <cstdint>
#include <vector>

#include "heap/address_set.h"
#include "heap/root_set.h"

namespace gclab {

class Heap;
class StoppedWorld;

// Checks the whole heap, with the world stopped and every buffer retired. Throws HeapCorrupt.
//
// Every object must have a sound header; every reference and root must lead to an object; and what
// a shared object reaches must be shared. Across a collection, the reachable graph and its data
// must also be the same, with what was pinned still in place.
class Verifier {
 public:
  Verifier(Heap& heap, StoppedWorld& world);

  void CheckUnchanged() const;

 private:
  // Returns the objects.
  AddressSet CheckStructure(const char* when) const;
  void ResolveWords();
  uint64_t Fingerprint() const;

  Heap& heap_;
  StoppedWorld& world_;
  // As they were at first. Of the words, only those that point into an object are kept.
  RootSet roots_;
  uint64_t fingerprint_;
};

}  // namespace gclab
