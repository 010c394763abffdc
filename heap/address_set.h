#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "shapes/object.h"

namespace gclab {

// A set of objects anywhere in memory, at about a bit for each granule of the heap.
class AddressSet {
 public:
  // Returns whether it is new.
  bool Insert(const Object* object) {
    auto bit = ChunkOf(object)[BitOf(object)];
    const bool fresh = !bit;
    bit = true;
    return fresh;
  }

  // Safe for any word at all.
  bool Contains(const Object* object) const {
    const auto found = chunks_.find(AddressOf(object) / kChunkBytes);
    return AddressOf(object) % kGranule == 0 && found != chunks_.end() &&
           (*found->second)[BitOf(object)];
  }

 private:
  static constexpr size_t kChunkBytes = size_t{1} << 18;
  using Chunk = std::bitset<kChunkBytes / kGranule>;

  static size_t BitOf(const Object* object) { return AddressOf(object) % kChunkBytes / kGranule; }

  Chunk& ChunkOf(const Object* object) {
    std::unique_ptr<Chunk>& chunk = chunks_[AddressOf(object) / kChunkBytes];
    if (chunk == nullptr) chunk = std::make_unique<Chunk>();
    return *chunk;
  }

  absl::flat_hash_map<uintptr_t, std::unique_ptr<Chunk>> chunks_;
};

}  // namespace gclab
