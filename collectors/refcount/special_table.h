#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "heap/special.h"
#include "heap/spin_lock.h"
#include "shapes/ephemeron.h"

namespace gclab {

// Special objects by address, and ephemerons by key, since counting must act on each death at once.
// An ephemeron counts its value but not its key, and changes only under its key's lock.
class SpecialTable {
 public:
  void Add(Special special);
  // Forgets a dead object. After this, nothing else can change an ephemeron. Returns false if a
  // collection has already forgotten it.
  bool Remove(Object* object);

  // Clears the ephemerons of a key whose count is zero, and returns the values that they counted.
  std::vector<Object*> ClearWatchers(Object* key);
  // Returns the key or the value with a count taken, or null if the key's count has reached zero.
  Object* Read(Ephemeron& ephemeron, Object* Ephemeron::* which);

  // These need the world stopped.
  SpecialList List() const;
  void Replace(const SpecialList& specials);

 private:
  struct alignas(64) Shard {
    SpinLock lock;
    absl::flat_hash_map<Object*, uint32_t> owners;
    absl::btree_set<std::pair<Object*, Ephemeron*>> watchers;
  };

  Shard& ShardOf(const Object* object) {
    return shards_[(AddressOf(object) >> 15) % shards_.size()];
  }

  std::array<Shard, 61> shards_;
};

}  // namespace gclab
