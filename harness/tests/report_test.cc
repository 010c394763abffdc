#include <random>

#include "harness/report/analysis.h"
#include "harness/tests/command_test.h"

namespace gclab::test {

TEST_F(CommandTest, RatiosCoverWhatBothCompletedAndNoWrongRun) {
  std::vector<Json> runs;
  for (const double jitter : {0.99, 1.0, 1.01}) {
    runs.insert(runs.end(), {MadeUp("a", "boehm", 400 * jitter), MadeUp("a", "quick", 100 * jitter),
                             MadeUp("b", "boehm", 100 * jitter), MadeUp("b", "quick", 100 * jitter),
                             MadeUp("c", "boehm", 900), MadeUp("c", "quick", 1)});
  }
  runs.back()["outcome"] = "wrong";
  Store("r", runs);
  const Json summary = Json::parse(Gclab("report r --json").out);
  const Json& winner = summary["ranking"][0];
  EXPECT_EQ(winner["collector"], "quick");
  EXPECT_NEAR(winner["speed"]["value"], 2, 1e-9);
  EXPECT_EQ(winner["speed"]["workloads"], Json({"a", "b"}));
  EXPECT_EQ(winner["failures"].size(), 1U);
  EXPECT_THAT(summary["conclusions"][0].get<std::string>(), HasSubstr("quick wins"));
}

TEST_F(CommandTest, NoiseIsNoDetectableDifference) {
  Store("r", {MadeUp("a", "x", 100), MadeUp("a", "x", 120), MadeUp("a", "y", 101),
              MadeUp("a", "y", 125)});
  EXPECT_THAT(Gclab("report r").out, HasSubstr("Throughput: no detectable difference"));
}

TEST_F(CommandTest, OverheadIsOverTheLeastTimeOutsidePauses) {
  std::vector<Json> runs = {MadeUp("a", "x", 120), MadeUp("a", "y", 200)};
  runs[1]["pause_ms"]["total"] = 100;
  const Dataset data(runs);
  const Overhead wall(data.cases[0], Overhead::kWall);
  EXPECT_EQ(wall.baseline()->series, "y");
  EXPECT_DOUBLE_EQ(wall.Of(data.cases[0].cells[0]).value, 1.2);
  EXPECT_EQ(Overhead(data.cases[0], Overhead::kCpu).baseline()->series, "x");
}

TEST_F(CommandTest, NamesStayTextInEveryFormat) {
  const std::string name = "=x_1^2 <script>`touch ran`'\"@a%s&\\\n";
  Store("r",
        {MadeUp(name, name, 100), MadeUp(name, name, 110, 2 << 20), MadeUp(name, "boehm", 200)});
  const Finished report = Gclab("report r");
  EXPECT_EQ(report.err, "");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "r/figures/ran"));
  EXPECT_THAT(ReadFile(folder_ / "r/figures/throughput.svg"),
              HasSubstr("=x_1^2 &lt;script>`touch ran`'\"@a%s&amp;\\"));
  EXPECT_THAT(ReadFile(folder_ / "r/report.html"), Not(HasSubstr("<script")));
  EXPECT_THAT(ReadFile(folder_ / "r/report.md"), Not(HasSubstr("<script")));
  EXPECT_THAT(ReadFile(folder_ / "r/runs.csv"), HasSubstr("\n\"'=x_1^2"));
  EXPECT_THAT(ReadFile(folder_ / "r/tables/ranking.tex"), HasSubstr("=x\\_1\\textasciicircum{}2"));
}

TEST_F(CommandTest, DamagedOrNewerResultsAreRefusedWithTheirPlace) {
  Json newer = MadeUp("a", "x", 1);
  newer["format"] = 2;
  Store("newer", {MadeUp("a", "x", 1), newer});
  ExpectRefusal("report newer", "runs.jsonl:2: the run has format 2");
  WriteFile(folder_ / "damaged.jsonl", "{\"format\n" + Dump(MadeUp("a", "x", 1)) + "\n");
  ExpectRefusal("report damaged.jsonl --out r", "damaged.jsonl:1:");
}

TEST_F(CommandTest, TheReferenceResultOpensWholeInABrowser) {
  const Finished report = Gclab("report " GCLAB_SOURCE_DIR "/results/reference --out r --json");
  ASSERT_EQ(report.exit_code, 0) << report.err;
  EXPECT_EQ(Json::parse(report.out)["runs"],
            std::ranges::count(ReadFile(GCLAB_SOURCE_DIR "/results/reference/runs.jsonl"), '\n'));
  // Alone in its folder, and with no name resolving, so that it must need nothing else.
  const Finished browser = Shell(
      "mkdir alone && cp r/report.html alone/ && chromium --headless --disable-gpu --no-first-run "
      "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
      "--user-data-dir=profile "
      "$([ $EUID = 0 ] && echo --no-sandbox) --dump-dom \"file://$PWD/alone/report.html\"");
  ASSERT_EQ(browser.exit_code, 0) << browser.err;
  EXPECT_LT(browser.out.find("Throughput: "), browser.out.find("<svg"));
  EXPECT_NE(browser.out.find("</svg>"), std::string::npos);
  for (const char* unwanted : {"could not be drawn", " src=", ">nan", "<script"}) {
    EXPECT_EQ(browser.out.find(unwanted), std::string::npos) << unwanted;
  }
}

class DiffTest : public CommandTest {
 protected:
  // Twenty cells of ten runs, with 2% noise. The first cell is slowed.
  std::vector<Json> Noisy(double slowdown) {
    std::vector<Json> runs;
    runs.reserve(200);
    for (int run = 0; run < 200; ++run) {
      runs.push_back(MadeUp("w" + std::to_string(run % 20), "x",
                            noise_(random_) * (run % 20 == 0 ? slowdown : 1)));
    }
    return runs;
  }

  std::mt19937_64 random_{1};
  std::normal_distribution<> noise_{100, 2};
};

TEST_F(DiffTest, CatchesAPlantedSlowdownAndIsQuietOtherwise) {
  Store("old", Noisy(1));
  Store("same", Noisy(1));
  Store("slow", Noisy(1.1));
  const Finished quiet = Gclab("diff old same");
  EXPECT_EQ(quiet.exit_code, 0);
  EXPECT_THAT(quiet.out, HasSubstr("smallest change that could have been detected"));
  const Finished caught = Gclab("diff old slow --json");
  EXPECT_EQ(caught.exit_code, 1);
  EXPECT_EQ(Json::parse(caught.out)["failing_cells"], 1);
  EXPECT_EQ(Gclab("diff slow old").exit_code, 0);
  EXPECT_EQ(Gclab("diff old slow --threshold 20%").exit_code, 0);
  EXPECT_EQ(Gclab("diff old slow --metric pause").exit_code, 0);
}

TEST_F(DiffTest, FailingMissingAndIncomparableCells) {
  std::vector<Json> runs = {MadeUp("a", "x", 1), MadeUp("b", "x", 1)};
  Store("old", runs);
  Store("fewer", {runs[0]});
  Store("other", {MadeUp("c", "x", 1)});
  runs[1]["outcome"] = "oom";
  Store("failing", runs);
  for (Json& run : runs) run["machine"]["id"] = "elsewhere";
  Store("far", runs);
  EXPECT_EQ(Gclab("diff old fewer").exit_code, 1);
  EXPECT_EQ(Gclab("diff old failing").exit_code, 1);
  EXPECT_EQ(Gclab("diff failing old").exit_code, 0);
  ExpectRefusal("diff old other", "no cell in common");
  ExpectRefusal("diff failing far", "different machines");
  EXPECT_EQ(Gclab("diff failing far --across-machines").exit_code, 0);
}

}  // namespace gclab::test
