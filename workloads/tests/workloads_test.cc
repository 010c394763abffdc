#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "heap/sanitizers.h"
#include "workloads/probe.h"
#include "workloads/run.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

uint64_t AnswerFor(const std::string& name, const Settings& settings, unsigned threads = 1) {
  const WorkloadInfo& info = Workloads().Find(name);
  return info.answer({Options(name, info.parameters, settings), threads, 1});
}

// From the native programs in scripts/peers, which define these four.
TEST(AnswerTest, TheReferenceWorkloadsHaveTheirKnownChecksums) {
  EXPECT_EQ(AnswerFor("binary-trees", {}), 68332206U);
  EXPECT_EQ(AnswerFor("binary-trees", {{"depth", "10"}}, 2), 2 * 135854U);
  EXPECT_EQ(AnswerFor("binary-trees", {{"depth", "21"}}), 613766494U);
  EXPECT_EQ(AnswerFor("gcbench", {}), 59369375U);
  EXPECT_EQ(AnswerFor("gcbench", {{"rounds", "1"}}), 15333863U);
  EXPECT_EQ(AnswerFor("cache", {}), 102662282026U);
  EXPECT_EQ(AnswerFor("message-window", {}), 102000000U);
}

TEST(CalibrationTest, FindsThePeakLiveBytesWithinAFewPercent) {
  // The stretch tree has 2^16 - 1 nodes of 24 bytes, for each thread.
  const Calibration found = Calibrate({"binary-trees", {{"depth", "14"}}, 2});
  EXPECT_NEAR(static_cast<double>(found.peak_live_bytes), 2 * 65535 * 24, 0.06 * 2 * 65535 * 24);
  EXPECT_EQ(found.allocated_objects, found.checksum);
  EXPECT_EQ(Calibrate({"message-window", {{"messages", "500"}}}).stores, 500U);
}

TEST(RequestLogTest, KeepsEveryTimeExactly) {
  const std::vector<Request> given = {{9000000000, 9000000100},
                                      {9000000200, 9000065735},
                                      {9000065736, 9000065737},
                                      {9000065700, 9000065800},
                                      {9000065701, 9000065702}};
  RequestLog log;
  for (const Request& request : given) log.Add(request);
  std::vector<Request> read;
  log.AppendTo(read);
  ASSERT_EQ(read.size(), given.size());
  for (size_t index = 0; index < given.size(); ++index) {
    EXPECT_EQ(std::pair(read[index].start, read[index].end),
              std::pair(given[index].start, given[index].end));
  }
}

class WorkloadTest : public testing::TestWithParam<std::string> {};

TEST_P(WorkloadTest, GivesOneAnswerUnderEveryCollector) {
  const WorkloadInfo& info = Workloads().Find(GetParam());
  if (info.needs_file) GTEST_SKIP() << "the readers have tests of their own";
  const bool has_layouts = std::ranges::count(info.parameters, "layout", &OptionSpec::name) != 0;
  for (const unsigned threads : {1, 3}) {
    RunSpec spec = {info.name, info.tiny, threads, 7};
    if (has_layouts && threads > 1) spec.parameters["layout"] = "pmc";
    const Calibration expected = Calibrate(spec);
    for (const std::string& collector : Collectors().Names()) {
      if (kThreadSanitizer && collector == "boehm") continue;
      for (const bool verify : {true, false}) {
        SCOPED_TRACE(collector + " on " + std::to_string(threads) +
                     (verify ? " threads, verified" : " threads"));
        spec.heap = {.collector = collector,
                     .budget_bytes = 3 * expected.peak_live_bytes + threads * 1200 * kKiB,
                     .verify = verify,
                     .stress = verify ? expected.allocated_objects / 40 + 1 : 0};
        const RunResult result = RunWorkload(spec);
        ASSERT_EQ(result.outcome, Outcome::kOk) << result.message;
        EXPECT_EQ(result.checksum, expected.checksum);
        EXPECT_TRUE(!verify || collector == "none" || result.events.collections > 5);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, WorkloadTest, testing::ValuesIn(Workloads().Names()),
                         [](const auto& named) {
                           return absl::StrReplaceAll(named.param, {{"-", "_"}});
                         });

}  // namespace
}  // namespace gclab
