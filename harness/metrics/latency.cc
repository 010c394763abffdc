#include "harness/metrics/latency.h"

#include <algorithm>
#include <cmath>

namespace gclab {

std::vector<Nanos> SimpleLatencies(std::span<const Request> requests) {
  std::vector<Nanos> latencies;
  latencies.reserve(requests.size());
  for (const Request& request : requests) latencies.push_back(request.end - request.start);
  return latencies;
}

std::vector<Nanos> MeteredLatencies(std::span<const Request> requests, Nanos window) {
  std::vector<Nanos> latencies;
  latencies.reserve(requests.size());
  size_t first = 0;
  size_t last = 0;
  for (size_t index = 0; index < requests.size(); ++index) {
    const Nanos start = requests[index].start;
    while (start - requests[first].start > window / 2) ++first;
    while (last + 1 < requests.size() && requests[last + 1].start - start <= window / 2) ++last;
    const double share =
        static_cast<double>(index - first) / static_cast<double>(std::max<size_t>(last - first, 1));
    const auto spread = static_cast<double>(requests[last].start - requests[first].start);
    const Nanos smoothed = requests[first].start + std::llround(share * spread);
    latencies.push_back(requests[index].end - std::min(start, smoothed));
  }
  return latencies;
}

}  // namespace gclab
