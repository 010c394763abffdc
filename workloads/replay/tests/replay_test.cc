#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "heap/sanitizers.h"
#include "workloads/replay/analysis.h"
#include "workloads/replay/load.h"
#include "workloads/replay/recorder.h"
#include "workloads/runtime/types.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace gclab::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Contents(const std::filesystem::path& file) {
  return (std::stringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

std::string Sample(const std::string& name) { return GCLAB_REPLAY_TESTS "/inputs/" + name; }

class ReplayTest : public testing::Test {
 protected:
  ReplayTest() { std::filesystem::create_directories(folder_); }
  ~ReplayTest() override { std::filesystem::remove_all(folder_); }

  std::string Saved(const std::string& contents) {
    std::string path = folder_ + "/" + std::to_string(++files_);
    std::ofstream(path, std::ios::binary) << contents;
    return path;
  }

  // In a clean environment, since a dump holds the strings of its process.
  std::string Shell(const std::string& script) {
    const std::string command =
        "cd " + folder_ + " && env -i PATH=\"$PATH\" bash -e " + Saved(script) + " >output";
    EXPECT_EQ(std::system(command.c_str()), 0) << script;
    return Contents(folder_ + "/output");
  }

  std::vector<double> NumbersFrom(const std::string& script) {
    std::istringstream output(Shell(script));
    return {std::istream_iterator<double>(output), {}};
  }

  void ExpectRefused(const std::string& contents, const std::string& cause) {
    EXPECT_THAT([&] { Load(Saved(contents)); },
                testing::ThrowsMessage<UsageError>(HasSubstr(cause)))
        << contents;
  }

  // Loaded objects, and surviving objects and bytes. Every collector that reclaims must agree.
  static std::vector<double> Survivors(const std::string& file, Settings settings = {},
                                       bool small = true) {
    const bool trace = Load(file)->is_trace();
    settings.merge(Settings{{"file", file},
                            {"copies", small ? "3" : "1"},
                            {trace ? "repeats" : "requests", trace ? "2" : "300"}});
    std::vector<double> agreed;
    for (const std::string& collector : Collectors().Names()) {
      if (kThreadSanitizer && collector == "boehm") continue;
      SCOPED_TRACE(collector);
      RunResult run =
          RunWorkload({trace ? "replay" : "snapshot",
                       settings,
                       2,
                       1,
                       {.collector = collector, .verify = small, .stress = small ? 7U : 0U}});
      EXPECT_EQ(run.outcome, Outcome::kOk) << run.message;
      const std::vector<double> found = {run.facts["loaded_objects"],
                                         run.facts["surviving_objects"],
                                         run.facts["surviving_bytes"]};
      if (CollectorChoice(collector).root_style == RootStyle::kConservative) continue;
      if (agreed.empty()) agreed = found;
      EXPECT_EQ(found, agreed);
    }
    return agreed;
  }

  std::string folder_ = testing::TempDir() + "gclab-replay-" + std::to_string(getpid());
  int files_ = 0;
};

TEST_F(ReplayTest, SmallFilesLeaveWhatIsReachable) {
  EXPECT_THAT(Survivors(Sample("small.trace")), ElementsAre(8, 4, 24 + 104 + 1000 + 48));
  EXPECT_THAT(Survivors(Sample("small.heaptrack")), ElementsAre(3, 2, 0x410));
  EXPECT_THAT(Survivors(Sample("raw.heaptrack")), ElementsAre(3, 2, 0x420));
  // Its identifiers have 4 bytes, its one instance comes before its class, and that holds a weak
  // array.
  EXPECT_THAT(Survivors(Sample("small.hprof")), ElementsAre(7, 6, 96 + 96 + 104 + 24 + 24 + 24));
  for (const char* size : {"1", "100"}) {
    EXPECT_THAT(Survivors(Sample("small.heapsnapshot"), {{"request_size", size}}),
                ElementsAre(8, 6, 40 + 13 + 100 + 8 + 9000));
  }
  const Summary summary = Summarise(Load(Sample("small.heapsnapshot"))->graph);
  EXPECT_EQ(summary.objects_in_cycles, 2U);
  EXPECT_EQ(summary.depths.max, 2U);
  EXPECT_EQ(summary.sizes.median, 16U);
  EXPECT_EQ(summary.largest_types.front().name, "Value");
}

TEST_F(ReplayTest, SpacingMarksAndCompressionChangeNothing) {
  for (const char* name : {"small.trace", "small.heaptrack", "small.heapsnapshot", "small.hprof"}) {
    const auto same = [&, expected = Load(Sample(name))](const std::string& file) {
      const Graph& graph = Load(file)->graph;
      EXPECT_TRUE(graph.bytes == expected->graph.bytes && graph.edges == expected->graph.edges &&
                  graph.roots == expected->graph.roots)
          << name;
    };
    for (const std::string tool : {"gzip", "zstd"}) {
      const std::string packed = Shell("head -c 30 " + Sample(name) + " | " + tool +
                                       "; tail -c +31 " + Sample(name) + " | " + tool);
      same(Saved(packed));
      ExpectRefused(packed.substr(0, packed.size() - 3), "truncated");
    }
    if (std::string_view(name).ends_with("hprof")) continue;
    const bool json = std::string_view(name).ends_with("snapshot");
    same(Saved("\xef\xbb\xbf\r\n " +
               absl::StrReplaceAll(Contents(Sample(name)),
                                   {{"\n", " \r\n\r\n\t"}, {" ", json ? " " : " \t "}})));
  }
}

TEST_F(ReplayTest, BadFilesAreRefusedWithThePlaceAndTheCause) {
  const std::string two = "a T1 O1 S16 N1 C1\n+ T1 O1\na T1 O2 S16 N1 C1\nw T1 P1 #0 O2\n";
  ExpectRefused(two + "r T1 O3", "line 5: object 3 is dead or unknown");
  ExpectRefused(two + "- T1 O1\n\n+ T1 O2", "line 7: object 2 is dead");
  ExpectRefused(two + "w T1 P2 #0 O1\n- T1 O1\n+ T1 O1", "line 7: object 1 is dead");
  ExpectRefused("a O1 S8 N1\na O2 S8 N1\nw P1 #0 O2\nw P2 #0 O1\nr O1", "line 5: object 1 is dead");
  ExpectRefused(two + "w T1 P1 #1 O2", "no slot 1");
  ExpectRefused(two + "a T1 O2 S16 N1", "allocated again");
  ExpectRefused(two + "a T1 O3 S1", "line 5: attribute N is missing");
  ExpectRefused(two + "a T1 O3 S1.5 N0", "'S1.5' is not");
  ExpectRefused(two + "q T1", "operation 'q' is unknown");
  ExpectRefused("a T1 O1 S16 N99999999999", "past the limit");
  ExpectRefused("v 1 3\na 8 1\n+ 0\n- 0\n- 0\n", "line 5: it frees");
  ExpectRefused("v 1 3\n+ 8 1 a0", "truncated");
  ExpectRefused("", "empty");
  ExpectRefused("PK\3\4", "is not a V8 heap snapshot");
  ExpectRefused("{\"name\": 1}", "not a V8 heap snapshot");
  ExpectRefused("{\"a\":" + std::string(100000, '['), "nested too deeply");
  const std::string v8 = Contents(Sample("small.heapsnapshot"));
  ExpectRefused(absl::StrReplaceAll(v8, {{"\"node_count\":8", "\"node_count\":4000000000"}}),
                "there are 8, but the header says");
  ExpectRefused(absl::StrReplaceAll(v8, {{"1,7,36]", "1,7,48]"}}), "edge 12: it leads to no node");
  for (const std::string& whole : {v8.substr(0, v8.size() - 1), Contents(Sample("small.hprof"))}) {
    for (size_t length = 20; length < whole.size(); ++length)
      ExpectRefused(whole.substr(0, length), "truncated");
  }
}

TEST_F(ReplayTest, TheFuzzersFindingsAndRandomDamageAreHandled) {
  std::mt19937 random(5);
  for (const auto& entry : std::filesystem::directory_iterator(Sample(""))) {
    const std::string whole = Contents(entry.path());
    for (int turn = 0; turn < 300; ++turn) {
      std::string damaged = whole;
      if (turn != 0) damaged[random() % damaged.size()] = whole[random() % whole.size()];
      EXPECT_EQ(
          LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(damaged.data()), damaged.size()),
          0);
    }
  }
}

TEST_F(ReplayTest, EveryWorkloadReplaysToItsOwnSurvivors) {
  // This also links the runtime, and so its workloads.
  ASSERT_NE(runtime::TypeWithId(0), nullptr);
  for (const std::string& name : Workloads().Names()) {
    for (const unsigned threads : {1, 3}) {
      SCOPED_TRACE(name + " on " + std::to_string(threads));
      Settings parameters = Workloads().Find(name).tiny;
      if ((kAddressSanitizer || kThreadSanitizer) && (threads == 1 || name == "gcbench")) continue;
      if (Workloads().Find(name).needs_file)
        parameters = {{"copies", "2"},
                      {"file", Sample(name == "replay" ? "small.trace" : "small.heapsnapshot")}};
      const std::string trace = Saved("");
      Facts recorded = Record({name, parameters, threads}, trace);
      RunResult run = RunWorkload({"replay",
                                   {{"file", trace}, {"copies", "1"}, {"repeats", "1"}},
                                   1,
                                   1,
                                   {.collector = "compacting"}});
      ASSERT_EQ(run.outcome, Outcome::kOk) << run.message;
      EXPECT_EQ(run.facts["loaded_objects"], recorded["recorded_objects"]);
      EXPECT_EQ(run.facts["surviving_objects"], recorded["surviving_objects"]);
      EXPECT_EQ(run.facts["surviving_bytes"], recorded["surviving_bytes"]);
      EXPECT_GT(recorded["surviving_objects"], 0);
    }
  }
}

// These are too large for the sanitizers.
class RealProducerTest : public ReplayTest {
  void SetUp() override {
    if (kAddressSanitizer || kThreadSanitizer) GTEST_SKIP();
  }
};

TEST_F(RealProducerTest, Node) {
  const std::vector<double> expected = NumbersFrom(R"(node -e '
    globalThis.keys = Array.from({length: 500}, (_, id) => ({id}));
    globalThis.map = new WeakMap(keys.map(key => [key, {key, text: "value " + key.id}]));
    globalThis.halves = ["x\ud800", "\udc00y", "\u{1d800}", "\\ud800"].map(text => ({[text]: text + text}));
    globalThis.weak = keys.map(key => new WeakRef(key));
    require("v8").writeHeapSnapshot("app.heapsnapshot")'
    node )" GCLAB_REPLAY_TESTS "/count_v8.js app.heapsnapshot");
  ASSERT_EQ(expected.size(), 4U);
  const std::string file = folder_ + "/app.heapsnapshot";
  const Graph& graph = Load(file)->graph;
  EXPECT_GE(graph.weak_entries.size(), 500U);
  EXPECT_EQ(graph.edges.size() + graph.weak_edges.size() + 2 * graph.weak_entries.size(),
            expected[1]);
  EXPECT_THAT(Survivors(file, {}, false), ElementsAre(expected[0], expected[2], expected[3]));
}

TEST_F(RealProducerTest, Java) {
  const std::vector<double> expected = NumbersFrom(R"(cat >App.java <<'END'
    import java.lang.management.ManagementFactory;
    public class App {
      static class Base { Object link; long a, b; }
      static class Item extends Base { int id; Object weak = new java.lang.ref.WeakReference<>(new int[3]); }
      static Item head;
      public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 50000; i++) { Item item = new Item(); item.link = head; head = item; }
        ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap("app.hprof", false);
      }
    }
END
    javac App.java && java -Xmn64m App && python3 )" GCLAB_REPLAY_TESTS
                                                   "/count_hprof.py app.hprof");
  ASSERT_EQ(expected.size(), 5U);
  const auto recording = Load(folder_ + "/app.hprof");
  for (size_t kind = 0; kind < 4; ++kind)
    EXPECT_EQ(recording->counts[kind], expected[kind]) << recording->count_names[kind];
  const Summary summary = Summarise(recording->graph);
  const auto items = std::ranges::find(summary.largest_types, "App$Item", &Summary::Type::name);
  ASSERT_NE(items, summary.largest_types.end());
  EXPECT_EQ(items->bytes, 50000U * 40);
  EXPECT_GE(summary.depths.max, 50000U);
  EXPECT_EQ(Survivors(folder_ + "/app.hprof", {}, false)[1], expected[4]);
}

TEST_F(RealProducerTest, Heaptrack) {
  const std::vector<double> expected = NumbersFrom(R"(
    heaptrack --raw -o app perl -e 'my %h; $h{$_ % 500} = "x" x ($_ % 300) for 1..5000' >/dev/null 2>&1
    zstd -dcf app.raw.* | gzip -dcf >raw
    /usr/lib/heaptrack/libexec/heaptrack_interpret <raw >app 2>statistics
    heaptrack_print app | grep -oP '^calls to allocation functions: \K\d+'
    grep -oP 'leaked allocations:\s*\K\d+' statistics)");
  ASSERT_EQ(expected.size(), 2U);
  const std::vector<double> found = Survivors(folder_ + "/app", {}, false);
  EXPECT_THAT(found, ElementsAre(expected[0], expected[1], testing::Gt(0)));
  EXPECT_EQ(Survivors(folder_ + "/raw", {}, false), found);
  ExpectRefused(Shell("head -n -50 app"), "truncated");
}

}  // namespace
}  // namespace gclab::replay
