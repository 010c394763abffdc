#pragma once

#include "ring.h"

struct MendedRing : Ring {
  using Ring::Ring;

  void Scan(gclab::Scanner& scanner) {
    for (size_t at = first; at < first + size; ++at) scanner.Slot(slots[at % kCapacity].slot());
  }
};
