#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/range.h"

namespace gclab {

// Zeroed address space, which costs memory only where it is touched.
class Mapping {
 public:
  // Throws OutOfMemory if the system refuses.
  explicit Mapping(size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  // Aligned to a huge page.
  uintptr_t begin() const { return begin_; }

 private:
  Range whole_;
  uintptr_t begin_;
};

// The page policy of every collector. The ranges are whole pages.
void UseHugePages(Range range);
void TouchPages(Range range);
void ReturnPages(Range range);

}  // namespace gclab
