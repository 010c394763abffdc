#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "heap/machine.h"

namespace gclab {

// Cuts ever smaller runs out of a failing sequence, for as long as `still_fails(candidate)` holds,
// until no single step can go or the deadline comes. Every subsequence must be a valid sequence.
template <class Step, class StillFails>
std::vector<Step> Shrink(std::vector<Step> steps, Nanos deadline, StillFails still_fails) {
  for (size_t length = (steps.size() + 1) / 2; length > 0 && Now() < deadline;) {
    const size_t before = steps.size();
    for (size_t end = steps.size(); end > 0 && Now() < deadline; end -= std::min(end, length)) {
      std::vector<Step> candidate = steps;
      candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(end - std::min(end, length)),
                      candidate.begin() + static_cast<ptrdiff_t>(end));
      if (still_fails(candidate)) steps = std::move(candidate);
    }
    if (length > 1 || steps.size() == before) length = std::min(length / 2, steps.size());
  }
  return steps;
}

}  // namespace gclab
