#include <algorithm>

#include "ring.h"

struct BrokenRing : Ring {
  using Ring::Ring;

  void Scan(gclab::Scanner& scanner) {
    for (size_t at = first; at < std::min(first + size, kCapacity); ++at)
      scanner.Slot(slots[at].slot());
  }
};

const bool kRegistered = RegisterType(RingRecipe<BrokenRing>());
