#pragma once

#include <string>
#include <vector>

#include "harness/report/analysis.h"
#include "harness/report/document.h"

namespace gclab {

// One collector against the baseline. Each ratio is the baseline's cost over this one's.
struct Standing {
  std::string series;
  Comparison speed;
  Comparison cpu;
  Comparison tail;
  Comparison pause;
  std::vector<std::string> failures;  // "cache, 1 thread, 1.5x: oom".
};

// The answer, in figures and in words.
struct Conclusions {
  Conclusions(const Dataset& data, const Json& min_heaps);

  Table RankedTable() const;
  Json ToJson() const;

  std::string baseline;
  std::vector<Standing> standings;  // Fastest first.
  Bullets findings;                 // Throughput, latency, memory.
  Bullets warnings;
};

}  // namespace gclab
