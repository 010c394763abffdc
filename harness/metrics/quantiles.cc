#include "harness/metrics/quantiles.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace gclab {
namespace {

// In millionths, so that ranks are exact.
constexpr uint64_t kMillion = 1000000;
constexpr std::array<uint64_t, 16> kQuantiles = {500000, 750000, 900000, 950000,  980000, 990000,
                                                 995000, 998000, 999000, 999500,  999800, 999900,
                                                 999970, 999990, 999999, kMillion};

}  // namespace

QuantileCurve::QuantileCurve(std::vector<Nanos> samples)
    : count_(samples.size()), total_(std::reduce(samples.begin(), samples.end())) {
  if (samples.empty()) return;
  // Each selection looks only at what lies above the last, so the whole is linear.
  auto from = samples.begin();
  for (const uint64_t millionths : kQuantiles) {
    const uint64_t rank = (millionths * count_ + kMillion - 1) / kMillion;
    const auto chosen = samples.begin() + static_cast<ptrdiff_t>(rank - 1);
    std::nth_element(from, chosen, samples.end());
    points_.push_back({static_cast<double>(millionths) / kMillion, *chosen});
    from = chosen;
  }
}

Nanos QuantileCurve::At(double quantile) const {
  const auto point = std::ranges::find_if(
      points_, [&](const Point& candidate) { return candidate.quantile > quantile - 1e-9; });
  return point == points_.end() ? 0 : point->value;
}

}  // namespace gclab
