#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "harness/statistics/bootstrap.h"
#include "harness/statistics/significance.h"

namespace gclab {
namespace {

TEST(EstimateTest, TheIntervalIsStudents) {
  // The standard error is 1/sqrt(3), and tables give t = 4.303 for two degrees of freedom.
  const Estimate mean = MeanInterval(std::vector{9.0, 10.0, 11.0});
  EXPECT_NEAR(mean.high - mean.value, 4.303 / std::sqrt(3), 1e-3);
  EXPECT_FALSE(MeanInterval(std::vector{9.0}).has_interval());
}

TEST(BootstrapTest, CoversTheTrueRatioAboutNineteenTimesInTwenty) {
  std::mt19937_64 random(1);
  std::normal_distribution noise(1.0, 0.05);
  int covered = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<double> top(4);
    std::vector<double> bottom(4);
    for (double& value : top) value = 2 * noise(random);
    for (double& value : bottom) value = noise(random);
    covered += RatioOfMeans(top, bottom).Excludes(2) ? 0 : 1;
  }
  EXPECT_GE(covered, 368);
  EXPECT_LE(covered, 396);
}

TEST(SignificanceTest, WelchAndHolmMatchWorkByHand) {
  // t = 2.776 on four degrees of freedom is the 5% point.
  const double shift = 2.776 * std::sqrt(2.0 / 3);
  EXPECT_NEAR(WelchPValue(std::vector{1.0, 2.0, 3.0}, std::vector{1 + shift, 2 + shift, 3 + shift}),
              0.05, 1e-3);
  EXPECT_THAT(HolmAdjust(std::vector{0.04, 0.01, 0.03}),
              testing::Pointwise(testing::DoubleEq(), {0.06, 0.03, 0.06}));
}

}  // namespace
}  // namespace gclab
