#include <set>

#include "harness/sweep/experiment_draft.h"
#include "harness/tests/command_test.h"

namespace gclab::test {

TEST_F(CommandTest, ASweepStoresEachRunAndNeverOverwrites) {
  const Finished sweep = Gclab(std::string(kSmallSweep) + "--heaps 64K --runs 2 --out r");
  ASSERT_EQ(sweep.exit_code, 0) << sweep.err;
  EXPECT_THAT(sweep.out, HasSubstr("Report: r/report.html"));
  const std::vector<Json> runs = RunsIn("r");
  EXPECT_EQ(runs.size(), 16U);
  EXPECT_EQ(std::ranges::count_if(runs, [](const Json& run) { return run["outcome"] == "oom"; }),
            8);
  for (const char* file : {"runs.csv", "report.md", "benchmark.json", "figures/throughput.svg",
                           "figures/throughput.pdf", "tables/ranking.tex"}) {
    EXPECT_GT(std::filesystem::file_size(folder_ / "r" / file), 100U) << file;
  }
  ExpectRefusal(std::string(kSmallSweep) + "--out r", "already holds");
  ExpectRefusal(std::string(kSmallSweep) + "--heaps 64K --seed 2 --out r --resume", "seed 1");
  const RunLog other_writer(folder_ / "r");
  ExpectRefusal("compare --out r --resume", "another gclab");
  EXPECT_EQ(RunsIn("r"), runs);
}

TEST_F(CommandTest, AKilledSweepResumesWithOnlyTheMissingRuns) {
  const std::string sweep = std::string(kSmallSweep) + "--runs 25 --out r";
  ASSERT_EQ(Shell("\"$0\" " + sweep +
                  " & until [ -s r/runs.jsonl ]; do sleep 0.01; done; kill -9 $!; wait; "
                  "printf '{\"format\": 1, \"work' >> r/runs.jsonl")
                .exit_code,
            0);
  const std::vector<Json> before = RunsIn("r");
  ASSERT_EQ(Gclab("compare --out r --resume").exit_code, 0);
  const std::vector<Json> after = RunsIn("r");
  std::set<std::string> distinct;
  for (const Json& run : after) distinct.insert(Dump(run["command"]) + Dump(run["run"]));
  EXPECT_EQ(after.size(), 100U);
  EXPECT_EQ(distinct.size(), 100U);
  EXPECT_TRUE(std::equal(before.begin(), before.end(), after.begin()));
}

TEST_F(CommandTest, AFullDiskLosesNothing) {
  const std::string sweep = std::string(kSmallSweep) + "--runs 5 --out r";
  const Finished full = Shell("ulimit -f 16; \"$0\" " + sweep);
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_THAT(full.err, HasSubstr("the runs so far are safe"));
  EXPECT_FALSE(RunsIn("r").empty());
  EXPECT_EQ(Gclab(sweep + " --resume").exit_code, 0);
  EXPECT_EQ(RunsIn("r").size(), 20U);
}

TEST_F(CommandTest, FailingRunsAreRecordedAndTheSweepGoesOn) {
  const Finished sweep = Gclab("compare --plugin " GCLAB_TEST_PLUGIN
                               " --workloads faulty --set fault=none,crash,hang,wrong "
                               "--collector conservative --heaps 2M --runs 1 --timeout 1 --out r");
  EXPECT_EQ(sweep.exit_code, 1);
  std::map<std::string, std::string> outcomes;
  for (const Json& run : RunsIn("r")) outcomes[run["parameters"]["fault"]] = run["outcome"];
  EXPECT_EQ(outcomes,
            (decltype(outcomes){
                {"none", "ok"}, {"crash", "crash"}, {"hang", "timeout"}, {"wrong", "wrong"}}));
  EXPECT_THAT(ReadFile(folder_ / "r/report.md"), HasSubstr("gclab run faulty --set fault=crash"));
}

TEST_F(CommandTest, AFailedCalibrationGivesItsOwnOutcome) {
  Gclab("compare --plugin " GCLAB_TEST_PLUGIN
        " --workloads faulty --set fault=absurd,doomed --collector conservative --heaps 3x --runs "
        "1 --out r");
  std::map<std::string, std::string> outcomes;
  for (const Json& run : RunsIn("r")) outcomes[run["parameters"]["fault"]] = run["outcome"];
  EXPECT_EQ(outcomes, (decltype(outcomes){{"absurd", "oom"}, {"doomed", "killed"}}));
}

TEST_F(CommandTest, ShardsUnderGnuParallelMergeIntoTheWholeSweep) {
  const Finished shards = Shell("parallel --will-cite \"$0\" " + std::string(kSmallSweep) +
                                "--runs 2 --shard {}/3 --out s{} ::: 1 2 3");
  ASSERT_EQ(shards.exit_code, 0) << shards.err;
  for (const Json& run : RunsIn("s2")) EXPECT_EQ(run["workload"], "cache");
  ASSERT_EQ(Gclab("report s1 s2 s3 s1 --out all").exit_code, 0);
  EXPECT_EQ(RunsIn("all").size(), 8U);
  ExpectRefusal("report s1 --out s2", "holds other results");
  Gclab(std::string(kSmallSweep) + "--runs 1 --seed 2 --out other");
  ExpectRefusal("report s1 other --out mixed", "differ in seed");
}

TEST_F(CommandTest, ABaselineLendsItsBudgets) {
  Json old = MadeUp("binary-trees", "conservative", 1);
  old["variant"] = "binary-trees depth=10";
  old["calibration"] = {{"peak_live_bytes", 500000}};
  Store("old", {old});
  Gclab(
      "compare --workloads binary-trees --set depth=10 --collector conservative --heaps 2x --runs "
      "1 --baseline old --out new");
  EXPECT_EQ(RunsIn("new").at(0)["heap_bytes"], 1000000);
}

TEST_F(CommandTest, AnExperimentFileMakesAxesHoweverItWasSaved) {
  WriteFile(folder_ / "e.toml",
            "\xEF\xBB\xBFworkloads = ['cache']\r\ncollectors = ['generational', 'boehm']\r\nheaps "
            "= '3x'\r\n"
            "[collector.generational]\r\nnursery = ['1M', '4096K']\r\n[set]\r\nlayout = ['shaped', "
            "'pmc']\r\n");
  const Experiment experiment = ExperimentDraft::Load(folder_ / "e.toml").Resolve();
  EXPECT_THAT(experiment.collectors,
              testing::ElementsAre("generational:nursery=1M", "generational:nursery=4M", "boehm"));
  EXPECT_EQ(experiment.variants.size(), 2U);
  EXPECT_EQ(experiment.runs, 10U);
}

TEST_F(CommandTest, AMistakeInAnExperimentIsPlacedBeforeAnythingRuns) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"runs = 3\nworklods = ['cache']",
            "e.toml:2: worklods: unknown key 'worklods'; did you mean 'workloads'"},
           {"collectors = [\n'boehm',\n'bohem']",
            "e.toml:3: collectors: unknown collector 'bohem'; did you mean 'boehm'"},
           {"[workload.cache]\nentires = 5", "e.toml:2: workload.cache.entires:"},
           {"runs = 0", "e.toml:1: runs:"},
           {"# nothing", "empty"},
           {"\n\nheaps = [3x]", "e.toml:3:"}}) {
    WriteFile(folder_ / "e.toml", text);
    ExpectRefusal("compare e.toml --out r", cause);
    EXPECT_FALSE(std::filesystem::exists(folder_ / "r"));
  }
}

TEST(ShippedExperimentsTest, AllResolve) {
  int found = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GCLAB_SOURCE_DIR "/results")) {
    if (entry.path().extension() != ".toml") continue;
    EXPECT_FALSE(ExperimentDraft::Load(entry.path()).Resolve().title.empty()) << entry.path();
    ++found;
  }
  EXPECT_GE(found, 6);
}

}  // namespace gclab::test
