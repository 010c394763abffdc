#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "heap/budget.h"
#include "heap/special.h"
#include "heap/spin_lock.h"
#include "shapes/ephemeron.h"

namespace gclab {

// Finalisable objects by address, and ephemerons by key, since counting must act on each death at
// once. An ephemeron counts its value but not its key, and changes only under its key's lock.
class SpecialTable {
 public:
  // Each entry is charged to the budget, at `entry_bytes`.
  SpecialTable(Budget& budget, size_t entry_bytes) : budget_(budget), entry_bytes_(entry_bytes) {}

  void Add(Special special);
  // Forgets a dead object. After this, nothing else can change an ephemeron.
  void Remove(Object* object);
  // Clears the ephemerons of a key whose count is zero, and returns the values that they counted.
  absl::InlinedVector<Object*, 4> ClearWatchers(Object* key);
  // Returns the key or the value with a count taken, or null if the key's count has reached zero.
  Object* Read(Ephemeron& ephemeron, Object* Ephemeron::* which);

  // Returns an unshared value, with its count, that the death of a shared key leaves behind.
  Object* TakeLeftValue(Ephemeron& ephemeron);

  // These need the world stopped. The list has no ephemerons.
  SpecialList List() const;
  void Replace(const SpecialList& specials);

 private:
  // Neighbours in the heap stay neighbours in a table, which spares cache misses. Abseil takes the
  // position from all but the low seven bits.
  struct NearbyHash {
    size_t operator()(const Object* object) const {
      const size_t cell = AddressOf(object) / kMinObjectBytes;
      return (cell + absl::HashOf(cell / 64)) << 7 | cell % 128;
    }
  };

  struct alignas(64) Shard {
    SpinLock lock;
    absl::flat_hash_map<Object*, uint32_t, NearbyHash> owners;
    // Few keys have more than one.
    absl::flat_hash_map<Object*, Ephemeron*, NearbyHash> first_watchers;
    absl::btree_set<std::pair<Object*, Ephemeron*>> other_watchers;
  };

  Shard& ShardOf(const Object* object) {
    return shards_[(AddressOf(object) >> 15) % shards_.size()];
  }

  Budget& budget_;
  size_t entry_bytes_;
  std::array<Shard, 61> shards_;
};

}  // namespace gclab
