#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/results/dataset.h"

// What the runs show. A cell counts only if every run of it was right.
namespace gclab {

// A cost that collectors are ranked on.
struct Criterion {
  std::string name;
  Metric metric;
  bool includes_open_loop;
};

const Criterion& WallTime();
const Criterion& CpuTime();
// The highest percentile, up to the 99.9th, that has ten samples beyond it. Metered over 100 ms, or
// in an open loop from the planned start.
const Criterion& TailLatency();
const Criterion& LongestRequest();
const Criterion& LongestPause();

// One collector's cost over another's: the geometric mean over the cells that both completed, with
// each workload weighing the same.
struct Comparison {
  Estimate ratio;
  size_t cells = 0;
  std::vector<std::string> variants;
};
Comparison Compare(const Dataset& data, const std::string& top, const std::string& bottom,
                   const Criterion& criterion);

// The ranked series that have this cost at all, best first, by how many of the others each beats.
std::vector<std::string> Rank(const Dataset& data, const Criterion& criterion);

// What ratios are taken against: Boehm GC if it completed anything, else the slowest that did.
std::string BaselineOf(const Dataset& data);

// A series against itself: its odd runs over its even ones. It should not differ from 1.
Comparison Control(const Dataset& data, const std::string& series);

// Lower-bound overhead (Cai, Blackburn, Bond and Maas). The least that any cell of a case cost
// without its explicit collector cost is at least what an ideal collector would, so a total over
// that is at most the true overhead.
class Overhead {
 public:
  enum Clock : bool { kWall, kCpu };

  Overhead(const Case& group, Clock clock);

  Estimate Of(const Cell& cell) const;
  // Null if no cell could set it.
  const Cell* baseline() const { return baseline_; }

 private:
  const char* total_;
  const Cell* baseline_ = nullptr;
  std::vector<double> distilled_;
};

// The smallest heap in which a series completes a case: bisected if that was measured, else the
// smallest that was swept.
struct SmallestHeap {
  size_t bytes;
  bool bisected;
  bool decided_by_timeout;
};
std::optional<SmallestHeap> SmallestHeapOf(const Case& group, const std::string& series,
                                           const Json& min_heaps);

}  // namespace gclab
