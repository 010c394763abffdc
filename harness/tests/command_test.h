#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "harness/files.h"
#include "harness/results/stored_results.h"
#include "harness/running/process.h"

namespace gclab::test {

using testing::HasSubstr;
using testing::Not;

// Runs the real command, in a folder of its own.
class CommandTest : public testing::Test {
 protected:
  static constexpr const char* kSmallSweep =
      "compare --workloads binary-trees,cache --set depth=10 --set entries=100 --collector "
      "mark-sweep "
      "--collector generational --heaps 2M ";

  CommandTest() {
    std::string name = testing::TempDir() + "gclab-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    folder_ = name;
  }
  ~CommandTest() override { std::filesystem::remove_all(folder_); }

  Finished Gclab(const std::string& arguments, double timeout = 120) const {
    std::vector<std::string> command = absl::StrSplit(arguments, ' ', absl::SkipEmpty());
    command.insert(command.begin(), GCLAB_COMMAND);
    return RunProgram(command, timeout, folder_);
  }

  // For a script, in which $0 is gclab.
  Finished Shell(const std::string& script) const {
    return RunProgram({"bash", "-c", script, GCLAB_COMMAND}, 120, folder_);
  }

  void ExpectRefusal(const std::string& arguments, const std::string& cause) const {
    const Finished refused = Gclab(arguments);
    EXPECT_EQ(refused.exit_code, 2) << arguments;
    EXPECT_THAT(refused.err, HasSubstr(cause)) << arguments;
  }

  std::vector<Json> RunsIn(const std::string& name) const {
    return StoredResults::Load(folder_ / name).runs;
  }
  void Store(const std::string& name, const std::vector<Json>& runs) const {
    RunLog(folder_ / name).AppendAll(runs);
  }

  // A run with only the fields that outside scripts rely on.
  static Json MadeUp(const std::string& workload, const std::string& collector, double wall_ms,
                     size_t heap = 1 << 20) {
    return {{"format", 1},
            {"workload", workload},
            {"collector", collector},
            {"threads", 1},
            {"heap_bytes", heap},
            {"outcome", "ok"},
            {"wall_ms", wall_ms},
            {"cpu_ms", wall_ms},
            {"collections", 3},
            {"gc_cpu_ms", 10},
            {"pause_ms", {{"count", 3}, {"total", 10}, {"p50", 3}, {"max", 4}}}};
  }

  std::filesystem::path folder_;
};

}  // namespace gclab::test
