#include "harness/validation/memory_search.h"

#include <algorithm>
#include <fstream>
#include <string>

#include "heap/stack.h"
#include "shapes/object.h"

namespace gclab {
namespace {

std::vector<Range> WritableMappings() {
  std::vector<Range> mappings;
  std::ifstream maps("/proc/self/maps");
  Range range;
  char dash = 0;
  for (std::string rest; maps >> std::hex >> range.begin >> dash >> range.end;) {
    if (std::getline(maps, rest) && rest.starts_with(" rw")) mappings.push_back(range);
  }
  return mappings;
}

const Range* Holding(const std::vector<Range>& ranges, uintptr_t address) {
  const auto found = std::ranges::find_if(ranges, [&](Range one) { return one.Contains(address); });
  return found == ranges.end() ? nullptr : &*found;
}

// glibc keeps a block's size, and three flags, in the word before it.
Range BlockAt(uintptr_t address, const std::vector<Range>& mappings) {
  constexpr size_t kAlignment = 16;
  const Range* mapping = Holding(mappings, address - kGranule);
  if (mapping == nullptr || address % kAlignment != 0) return {};
  const size_t size = PeekWord(address - kGranule) & ~uintptr_t{7};
  if (size < 2 * kAlignment || size % kAlignment != 0 || size > mapping->end - address) return {};
  return {address, address + size - kGranule};
}

}  // namespace

bool Readable(uintptr_t address) { return Holding(WritableMappings(), address) != nullptr; }

std::vector<Range> WithMallocBlocks(std::vector<Range> known, const std::vector<Range>& avoided) {
  constexpr size_t kMaxBlocks = 5000;
  const std::vector<Range> mappings = WritableMappings();
  for (size_t next = 0; next < known.size() && known.size() < kMaxBlocks; ++next) {
    const Range range = known[next];
    for (uintptr_t at = range.begin; at + kGranule <= range.end; at += kGranule) {
      const Range block = BlockAt(PeekWord(at), mappings);
      if (!block.empty() && Holding(avoided, block.begin) == nullptr &&
          Holding(known, block.begin) == nullptr) {
        known.push_back(block);
      }
    }
  }
  return known;
}

std::vector<uintptr_t> FindWords(const std::vector<Range>& memory,
                                 const std::vector<uintptr_t>& values) {
  constexpr uintptr_t kUntagged = 0x0000fffffffffff8;
  std::vector<uintptr_t> found;
  for (const Range range : memory) {
    for (uintptr_t at = range.begin; at + kGranule <= range.end; at += kGranule) {
      const uintptr_t word = PeekWord(at);
      const auto matches = [&](uintptr_t value) {
        return word == value || (word & kUntagged) == value;
      };
      if (std::ranges::any_of(values, matches)) found.push_back(at);
    }
  }
  return found;
}

}  // namespace gclab
