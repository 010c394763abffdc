#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heap/collector_info.h"
#include "heap/heap_options.h"

namespace gclab {

// One step of a random program, on a thread's registers `a` and `b`. Any list of steps is a valid
// program: a step that cannot apply is skipped.
struct Step {
  enum Kind : uint8_t {
    kNew,
    kNewFinalisable,
    kNewResurrecting,
    kDrop,
    kLink,
    kFollow,
    kRebuild,
    kShift,
    kRoot,
    kTakeRoot,
    kKeepLink,
    kPinLink,
    kWatch,
    kReadWeak,
    kShare,
    kPublish,
    kFetch,
    kSafeRegion,
    kChurn,
    kCollect,
    kAudit,
  };

  std::string Text() const;

  uint32_t number;  // From 1, in the program as it was generated. It names the node that it makes.
  uint8_t thread;
  Kind kind;
  uint8_t a;
  uint8_t b;
  uint16_t operand;
};

inline constexpr size_t kRegisters = 8;

struct Program {
  // Uses only what the collector can do. Zero `threads` leaves the number to the seed.
  static Program Generate(const std::string& collector, uint64_t seed, unsigned threads);

  HeapOptions heap;
  unsigned threads = 1;
  std::vector<Step> steps;
};

}  // namespace gclab
