#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "shapes/object.h"

namespace gclab {

// A set of objects or slots anywhere in memory, at about a bit for each granule of the heap.
class AddressSet {
 public:
  // Returns whether it is new.
  bool Insert(const void* address) {
    auto bit = ChunkOf(address)[BitOf(address)];
    const bool fresh = !bit;
    bit = true;
    return fresh;
  }

  // Safe for any word at all.
  bool Contains(const void* address) const {
    const auto found = chunks_.find(AddressOf(address) / kChunkBytes);
    return AddressOf(address) % kGranule == 0 && found != chunks_.end() &&
           (*found->second)[BitOf(address)];
  }

 private:
  static constexpr size_t kChunkBytes = size_t{1} << 18;
  using Chunk = std::bitset<kChunkBytes / kGranule>;

  static size_t BitOf(const void* address) { return AddressOf(address) % kChunkBytes / kGranule; }

  Chunk& ChunkOf(const void* address) {
    std::unique_ptr<Chunk>& chunk = chunks_[AddressOf(address) / kChunkBytes];
    if (chunk == nullptr) chunk = std::make_unique<Chunk>();
    return *chunk;
  }

  absl::flat_hash_map<uintptr_t, std::unique_ptr<Chunk>> chunks_;
};

}  // namespace gclab
