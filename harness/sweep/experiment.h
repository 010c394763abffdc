#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/json.h"
#include "harness/running/run_order.h"

namespace gclab {

struct Variant {
  std::string workload;
  Settings parameters;
};

// A sweep with nothing left open: every variant, at every thread count, in every heap, under every
// collector.
struct Experiment {
  static Experiment FromJson(const Json& stored);
  Json ToJson() const;

  // For one variant and thread count. The heap and the collector are left to fill in.
  RunOrder OrderFor(const Variant& variant, unsigned thread_count) const;

  std::string title;
  std::vector<Variant> variants;
  std::vector<std::string> collectors;
  std::vector<HeapSize> heaps;
  std::vector<unsigned> threads;
  unsigned runs = 1;
  uint64_t seed = 1;
  unsigned gc_threads = 0;
  double timeout_seconds = kDefaultTimeout;
  bool min_heaps = false;
  // Shard K of N has every Nth workload, with all its variants, threads, heaps and collectors.
  unsigned shard = 1;
  unsigned shards = 1;
};

}  // namespace gclab
