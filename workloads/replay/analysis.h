#pragma once

#include <string>
#include <vector>

#include "workloads/replay/recording.h"

namespace gclab::replay {

// For each object, the fewest edges from a root, or kNone if it is unreachable.
std::vector<uint32_t> Depths(const Graph& graph);

struct Distribution {
  // Entry 0 counts zeros, and entry n the values from 2^(n-1) up to 2^n.
  std::vector<uint64_t> histogram;
  double mean = 0;
  uint64_t median = 0;
  uint64_t p90 = 0;
  uint64_t p99 = 0;
  uint64_t max = 0;
};

struct Summary {
  struct Type {
    std::string name;
    uint64_t objects = 0;
    uint64_t bytes = 0;
  };

  uint64_t bytes = 0;
  uint64_t reachable_objects = 0;
  uint64_t reachable_bytes = 0;
  uint64_t objects_in_cycles = 0;  // Of strong edges.
  Distribution sizes;
  Distribution out_degrees;
  Distribution depths;  // Of the reachable objects.
  std::vector<Type> largest_types;
};

Summary Summarise(const Graph& graph);

}  // namespace gclab::replay
