#include "absl/strings/str_replace.h"
#include "harness/files.h"
#include "harness/tests/command_test.h"
#include "heap/collector_info.h"
#include "shapes/version.h"

namespace gclab::test {

TEST_F(CommandTest, OnlyAPluginOfThisVersionLoads) {
  ExpectRefusal("list --plugin " GCLAB_SOURCE_DIR "/README.md", "not a shared object");
  ExpectRefusal("list --plugin /bin/sh", "not built with gclab's headers");
  WriteFile(folder_ / "old.so", absl::StrReplaceAll(ReadFile(GCLAB_TEST_PLUGIN),
                                                    {{kGclabStamp, GCLAB_STAMP_PREFIX "0.0.9"}}));
  ExpectRefusal("list --plugin old.so", "built for gclab 0.0.9");
  ExpectRefusal("validate --plugin " GCLAB_TEST_PLUGIN, "no plugin registers a type");
}

TEST_F(CommandTest, WhatACollectorLacksIsUnsupported) {
  const std::string lacking = " --plugin " GCLAB_TEST_PLUGIN " --collector lacking";
  for (const char* run : {"run weak-cache", "run cycles", "run cache --threads 2"}) {
    EXPECT_EQ(Gclab(run + lacking).exit_code, 4) << run;
  }
  EXPECT_EQ(Gclab("check --seeds 5" + lacking).exit_code, 0);
}

TEST_F(CommandTest, TheBuiltInScannersAreSound) {
  const Finished validated = Gclab("validate --json");
  EXPECT_EQ(validated.exit_code, 0) << validated.out;
  EXPECT_GE(Json::parse(validated.out)["types"].size(), 14U);
}

TEST_F(CommandTest, CheckPrintsACommandThatRepeatsItsFailure) {
  const Finished leaky = Gclab("check --collector refcount:cycles=off --threads 1 --json");
  ASSERT_EQ(leaky.exit_code, 1);
  const Json failure = Json::parse(leaky.out)["failure"];
  EXPECT_EQ(failure["symptom"], "garbage-kept");
  EXPECT_LE(failure["steps"].size(), 6U);
  const Finished again = Gclab(failure["command"].get<std::string>().substr(sizeof("gclab")));
  EXPECT_EQ(again.exit_code, 1);
  EXPECT_THAT(again.out, HasSubstr(failure["message"].get<std::string>()));
}

TEST_F(CommandTest, RetentionIsAFactOfARun) {
  const auto facts = [&](const std::string& collector) {
    return Json::parse(
        Gclab("run binary-trees --set depth=10 --retention --json --collector " + collector)
            .out)["facts"];
  };
  EXPECT_EQ(facts("compacting"), (Json{{"falsely_retained_bytes", 0}, {"pinned_bytes", 0}}));
  EXPECT_GT(facts("generational")["pinned_bytes"], 0);
}

TEST_F(CommandTest, ARecordedRunIsInspectedAndCompared) {
  const Json recorded = Json::parse(
      Gclab("run splay --set keys=50 --set requests=5 --record 'a`b.trace --json").out)["facts"];
  const Json described = Json::parse(Gclab("inspect 'a`b.trace --json").out);
  EXPECT_EQ(described["objects"], recorded["recorded_objects"]);
  EXPECT_EQ(described["reachable_objects"], recorded["surviving_objects"]);
  const std::string compare =
      "compare --collector boehm --collector compacting --heaps 4x --runs 2 --set copies=2 "
      "--workloads ";
  EXPECT_EQ(Gclab(compare + "replay --set file='a`b.trace --out traced").exit_code, 0);
  EXPECT_EQ(RunsIn("traced").back()["facts"]["surviving_objects"], recorded["surviving_objects"]);
  EXPECT_EQ(Gclab(compare + "snapshot --out dumped --set file=" GCLAB_SOURCE_DIR
                            "/workloads/replay/tests/inputs/small.hprof")
                .exit_code,
            0);
  EXPECT_THAT(ReadFile(folder_ / "dumped/report.md"), HasSubstr("modelled, not recorded"));
  ExpectRefusal("run snapshot --set file='a`b.trace", "use the workload `replay`");
  ExpectRefusal("inspect " GCLAB_SOURCE_DIR "/CMakeLists.txt", "is not a V8 heap snapshot");
  ExpectRefusal("inspect .", "Is a directory");
}

TEST_F(CommandTest, RefusedAddressSpaceIsOutOfMemory) {
  for (const std::string& collector : Collectors().Names()) {
    const std::string run =
        "ulimit -v 1500000; $0 run binary-trees --set depth=10 --collector " + collector;
    EXPECT_EQ(Shell(run).exit_code, 0) << collector;
    if (!Collectors().Find(collector).capabilities.collects) continue;
    const Finished refused = Shell(run + " --heap 2G");
    EXPECT_EQ(refused.exit_code, 3) << collector;
    EXPECT_THAT(refused.err, HasSubstr("the system refused")) << collector;
  }
}

}  // namespace gclab::test
