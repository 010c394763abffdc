#include "harness/sweep/min_heap.h"
#include "harness/tests/command_test.h"

namespace gclab::test {

TEST_F(CommandTest, ARunGivesEveryPromisedField) {
  const Finished run = Gclab(
      "run binary-trees --set depth=10 --threads 2 --heap 1MiB --collector compacting --verify "
      "--json");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const Json record = Json::parse(run.out);
  EXPECT_EQ(record["checksum"], "271708");
  EXPECT_EQ(record["allocated_objects"], 271708);
  EXPECT_EQ(record["heap_bytes"], 1048576);
  EXPECT_EQ(record["collections"], record["pause_ms"]["count"]);
  EXPECT_TRUE(record["latency_ms"].is_null());
  const Json flat = record.flatten();
  for (const char* path :
       {"/format", "/threads", "/wall_ms", "/cpu_ms", "/peak_rss_bytes", "/allocated_bytes",
        "/gc_cpu_ms", "/pause_ms/total", "/pause_ms/p50", "/pause_ms/p99", "/pause_ms/max"}) {
    EXPECT_GT(flat.at(path), 0) << path;
  }
  for (const char* path : {"/stall_ms/total", "/stall_ms/max", "/safepoint_ms/p99"})
    EXPECT_TRUE(flat.at(path).is_number());
}

TEST_F(CommandTest, AMultipleIsTheSameBytesForEveryCollector) {
  const auto bytes = [&](const std::string& collector) {
    return Json::parse(
        Gclab("run cache --set entries=1000 --threads 2 --heap 3x --json --collector " + collector)
            .out)["heap_bytes"];
  };
  EXPECT_EQ(bytes("boehm"), bytes("refcount"));
  EXPECT_NEAR(bytes("concurrent"), 3 * 2 * 1000 * 63 * 32, 0.05 * 12e6);
}

TEST_F(CommandTest, MistakesExitWithTwoAndTheChoices) {
  ExpectRefusal("run cashe", "did you mean 'cache'");
  ExpectRefusal("run cache --collector g1", "mark-sweep");
  ExpectRefusal("run cache --set entrys=1", "entries");
  ExpectRefusal("run cache --set entries=-1", "from 1 to");
  ExpectRefusal("run cache --heap lots", "64M");
  ExpectRefusal("run cache --heap 900T", "does not fit");
  ExpectRefusal("run cache --thread 2", "--threads");
  ExpectRefusal("run cache --trace no/such/file", "cannot write");
  ExpectRefusal("list --plugin missing.so", "missing.so");
  ExpectRefusal("run cache entries=5", "--set entries=5");
  ExpectRefusal("compare cache", "--workloads cache");
  ExpectRefusal("minheap cache --collector boehm,g1", "unknown collector 'g1'");
  ExpectRefusal("inspect .", "at byte 0: Is a directory");
}

TEST_F(CommandTest, AStrangerIsPointedTheRightWay) {
  EXPECT_EQ(Gclab("help run").out, Gclab("run --help").out);
  EXPECT_THAT(Gclab("help").out, HasSubstr("minheap"));
  EXPECT_THAT(Gclab("run cache --heap 512").err, HasSubstr("did you mean --heap 512M"));
  EXPECT_THAT(Gclab("run fragment --set fill=4M --collector mark-sweep --heap 3x").err,
              HasSubstr("fragmentation"));
}

TEST_F(CommandTest, TooSmallAHeapExitsWithThree) {
  const Json listed = Json::parse(Gclab("list --json").out);
  for (const Json& collector : listed["collectors"]) {
    if (collector["name"] == "none") continue;
    for (const char* heap : {"1", "4M"}) {
      const Finished run = Gclab("run cache --threads 2 --json --heap " + std::string(heap) +
                                 " --collector " + collector["name"].get<std::string>());
      EXPECT_EQ(run.exit_code, 3) << collector["name"] << run.err;
      EXPECT_THAT(run.err, testing::ContainsRegex("budget is .* is live"));
    }
  }
}

TEST_F(CommandTest, ASlowRunIsATimeout) {
  const Finished run = Gclab("run server --set rate=1 --timeout 0.2 --json");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(Json::parse(run.out)["outcome"], "timeout");
}

TEST_F(CommandTest, TheTraceAndTheLogHoldEveryPause) {
  const Finished run = Gclab(
      "run cache --set entries=500 --threads 2 --heap 6M --collector conservative --trace t.json "
      "--log gc.log --json");
  const int pauses = Json::parse(run.out)["pause_ms"]["count"];
  const Json events = Json::parse(ReadFile(folder_ / "t.json"))["traceEvents"];
  EXPECT_EQ(std::ranges::count_if(events,
                                  [](const Json& event) { return event["name"] == "pause: full"; }),
            pauses);
  EXPECT_EQ(std::ranges::count_if(events,
                                  [](const Json& event) { return event["name"] == "thread_name"; }),
            3);
  const std::string log = ReadFile(folder_ / "gc.log");
  EXPECT_EQ(std::ranges::count(log, '\n'), pauses + 1);
  EXPECT_THAT(
      log,
      testing::ContainsRegex(
          R"(s\]\[info\]\[gc\] GC\(0\) Pause Full \(Allocation Failure\) [0-9]+[KM]->[0-9]+[KM]\([0-9]+[KM]\) [0-9.]+ms)"));
}

TEST(MinHeapTest, BisectsToOnePercentAndDistrustsLuck) {
  int lucky = 0;
  const Boundary found = FindBoundary(300, 1 << 30, [&](size_t bytes) {
    return bytes >= 100000 || (bytes > 90000 && lucky++ == 0) ? Fit::kFits : Fit::kTooSmall;
  });
  EXPECT_THAT(found.bytes,
              testing::Optional(testing::AllOf(testing::Ge(100000U), testing::Le(101000U))));
  EXPECT_FALSE(found.decided_by_timeout);
  EXPECT_TRUE(FindBoundary(300, 1000, [](size_t bytes) {
                return bytes > 200 ? Fit::kFits : Fit::kTimedOut;
              }).decided_by_timeout);
  EXPECT_FALSE(FindBoundary(300, 1000, [](size_t /*bytes*/) { return Fit::kTooSmall; }).bytes);
  EXPECT_FALSE(FindBoundary(300, 1000, [](size_t bytes) {
                 return bytes > 200 ? Fit::kFits : Fit::kFailed;
               }).bytes);
}

TEST_F(CommandTest, MinHeapFindsAHeapThatWorks) {
  const Json found =
      Json::parse(Gclab("minheap long-list --set length=100000 --collector compacting --json").out);
  const size_t smallest = found["min_heap_bytes"]["compacting"];
  EXPECT_GT(smallest, 2400000U);
  const std::string run = "run long-list --set length=100000 --collector compacting --heap ";
  EXPECT_EQ(Gclab(run + std::to_string(smallest)).exit_code, 0);
  EXPECT_EQ(Gclab(run + std::to_string(smallest / 100 * 97)).exit_code, 3);
}

}  // namespace gclab::test
