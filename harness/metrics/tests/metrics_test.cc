#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "harness/metrics/latency.h"
#include "harness/metrics/quantiles.h"
#include "harness/metrics/utilisation.h"

namespace gclab {
namespace {

using testing::ElementsAre;

TEST(UtilisationTest, MatchesTheWorkedExample) {
  const LostTime lost({{1 * kSecond, 2 * kSecond}, {3 * kSecond, 4 * kSecond}}, {0, 5 * kSecond});
  const std::array mmu = {0.0, 1.0 / 2, 1.0 / 3, 1.0 / 2, 3.0 / 5};
  const std::array bmu = {0.0, 1.0 / 3, 1.0 / 3, 1.0 / 2, 3.0 / 5};
  for (size_t index = 0; index < mmu.size(); ++index) {
    const Nanos window = static_cast<Nanos>(index + 1) * kSecond;
    EXPECT_NEAR(lost.MinimumUtilisation(window), mmu.at(index), 1e-12);
    EXPECT_NEAR(lost.BoundedUtilisation(window), bmu.at(index), 1e-12);
  }
}

RC_GTEST_PROP(UtilisationTest, MatchesALookAtEveryWindow, ()) {
  constexpr Nanos kRun = 40;
  const auto within = [](Nanos low, Nanos high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
  };
  std::vector<Interval> intervals;
  std::array<int, kRun> ticks{};
  for (Nanos count = within(0, 8); count > 0; --count) {
    const Nanos start = within(-3, kRun);
    const Interval& added = intervals.emplace_back(Interval{start, start + within(0, 7)});
    for (Nanos tick = std::max<Nanos>(start, 0); tick < std::min(added.end, kRun); ++tick)
      ticks.at(static_cast<size_t>(tick)) = 1;
  }
  const LostTime lost(intervals, {0, kRun});
  double bounded = 1;
  for (Nanos window = kRun; window > 0; --window) {
    double minimum = 1;
    for (Nanos start = 0; start + window <= kRun; ++start) {
      const int inside = std::reduce(ticks.begin() + start, ticks.begin() + start + window);
      minimum = std::min(minimum, 1 - inside / static_cast<double>(window));
    }
    bounded = std::min(bounded, minimum);
    RC_ASSERT(std::abs(lost.MinimumUtilisation(window) - minimum) < 1e-9);
    RC_ASSERT(std::abs(lost.BoundedUtilisation(window) - bounded) < 1e-9);
  }
}

TEST(LatencyTest, MatchesTheWorkedExample) {
  const std::vector<Request> requests = {{0, 10}, {10, 20}, {20, 130}, {130, 140}, {140, 150}};
  EXPECT_THAT(SimpleLatencies(requests), ElementsAre(10, 10, 110, 10, 10));
  EXPECT_THAT(MeteredLatencies(requests, kWholeRun), ElementsAre(10, 10, 110, 35, 10));
  EXPECT_EQ(MeteredLatencies(requests, 2), SimpleLatencies(requests));
}

TEST(QuantileTest, UsesTheNearestRank) {
  std::vector<Nanos> samples(1000);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const QuantileCurve curve(samples);
  EXPECT_THAT((std::array{curve.At(0.5), curve.At(0.99), curve.At(0.999), curve.At(1)}),
              ElementsAre(500, 990, 999, 1000));
  EXPECT_TRUE(WellSampled(0.99, 1000));
  EXPECT_FALSE(WellSampled(0.999, 9999));
}

}  // namespace
}  // namespace gclab
