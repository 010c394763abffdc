#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "heap/spin_lock.h"
#include "shapes/object.h"

namespace gclab {

// External root counts. In shards, so that threads rarely meet, and so that a concurrent marker
// never locks out a mutator for long.
class RootTable {
 public:
  void Add(Object* object) {
    Shard& shard = ShardOf(object);
    const std::lock_guard lock(shard.lock);
    ++shard.counts[object];
  }

  // Returns false if the object has no count.
  bool Remove(Object* object) {
    Shard& shard = ShardOf(object);
    const std::lock_guard lock(shard.lock);
    const auto found = shard.counts.find(object);
    if (found == shard.counts.end()) return false;
    if (--found->second == 0) shard.counts.erase(found);
    return true;
  }

  bool Contains(Object* object) {
    Shard& shard = ShardOf(object);
    const std::lock_guard lock(shard.lock);
    return shard.counts.contains(object);
  }

  void CopyTo(std::vector<Object*>& objects) {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.lock);
      for (const auto& entry : shard.counts) objects.push_back(entry.first);
    }
  }

 private:
  struct alignas(64) Shard {
    SpinLock lock;
    absl::flat_hash_map<Object*, uint64_t> counts;
  };

  Shard& ShardOf(Object* object) { return shards_[(AddressOf(object) >> 12) % shards_.size()]; }

  std::array<Shard, 127> shards_;
};

}  // namespace gclab
