#pragma once

#include <cstddef>
#include <cstdint>

namespace gclab {

// Addresses from `begin` up to, but not including, `end`.
struct Range {
  size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool Contains(uintptr_t address) const { return address - begin < end - begin; }

  uintptr_t begin = 0;
  uintptr_t end = 0;
};

}  // namespace gclab
