#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "heap/address_set.h"
#include "heap/observer.h"
#include "heap/scanner_fault.h"

namespace gclab {

class Heap;

// Holds the custom scanners of a running program to what its barriers were told. Under `verify`,
// it counts the references that enter and leave each container. Targets move, so only their number
// is kept; a container that can move is not counted at all.
class ScannerAudit {
 public:
  explicit ScannerAudit(Heap& heap) : heap_(heap) {}

  // A new container starts from nothing if its constructor uses barriers. Otherwise it starts from
  // what it reports when it is first seen.
  void Forget(const void* memory);
  void StartEmpty(const Object* holder);
  void BeforeChange(Object* holder);
  void Count(const Write& write);

  // With the world stopped. `slots` gathers those of every object in one walk of the heap.
  std::optional<Finding> Check(Object* holder, const AddressSet& objects,
                               absl::flat_hash_set<uintptr_t>& slots);

 private:
  int64_t& BalanceOf(Object* holder);

  Heap& heap_;
  std::mutex mutex_;
  absl::flat_hash_map<const void*, int64_t> balances_;
};

}  // namespace gclab
