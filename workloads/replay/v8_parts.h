#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "workloads/replay/byte_source.h"

namespace gclab::replay {

// Four bytes each, in pieces, so that growing never copies.
class Numbers {
 public:
  size_t size() const { return size_; }
  void Add(uint64_t number) {
    if (size_ % kPiece == 0) pieces_.push_back(std::make_unique_for_overwrite<uint32_t[]>(kPiece));
    if (number >= kWide) [[unlikely]]
      wide_[size_] = number;
    pieces_.back()[size_++ % kPiece] = static_cast<uint32_t>(std::min(number, kWide));
  }
  uint64_t operator[](size_t index) const {
    const uint32_t number = pieces_[index / kPiece][index % kPiece];
    return number == kWide ? wide_.at(index) : number;
  }

 private:
  static constexpr size_t kPiece = 65536;
  static constexpr uint64_t kWide = UINT32_MAX;

  std::vector<std::unique_ptr<uint32_t[]>> pieces_;
  absl::flat_hash_map<size_t, uint64_t> wide_;
  size_t size_ = 0;
};

// What the graph needs of a V8 heap snapshot's JSON, whose parts may come in any order.
struct V8Parts {
  // Throws UsageError for bad JSON.
  static V8Parts Parse(ByteSource& source);

  size_t strings() const { return string_ends.size(); }
  std::string_view StringAt(size_t index) const {
    const size_t begin = index == 0 ? 0 : string_ends[index - 1];
    return std::string_view(string_bytes).substr(begin, string_ends[index] - begin);
  }

  Numbers nodes;
  Numbers edges;
  // These three are by path, such as "/snapshot/meta/node_fields[]".
  std::map<std::string, std::vector<std::string>> meta;
  std::map<std::string, uint64_t> declared;
  std::map<std::string, int> arrays;
  // For each string that names a WeakMap entry, the id of its table.
  absl::flat_hash_map<uint64_t, uint64_t> table_ids;
  // The start of each string.
  std::string string_bytes;
  Numbers string_ends;
};

}  // namespace gclab::replay
