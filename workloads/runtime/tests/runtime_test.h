#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>

#include "heap/sanitizers.h"
#include "workloads/runtime/all.h"

namespace gclab::runtime::test {

inline std::string TemporaryFile() {
  return testing::TempDir() + "gclab-runtime-" + std::to_string(getpid());
}

// What the real interpreter prints.
inline std::string OutputOf(const std::string& interpreter, const std::string& script) {
  std::ofstream(TemporaryFile()) << script;
  FILE* pipe = popen((interpreter + " " + TemporaryFile() + " 2>&1").c_str(), "r");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  EXPECT_EQ(pclose(pipe), 0) << output;
  std::filesystem::remove(TemporaryFile());
  return output;
}

inline void RunUnder(const HeapOptions& options, Strategy strategy,
                     const std::function<void(Runtime&)>& body) {
  SCOPED_TRACE(options.collector + ", strategy " + std::to_string(static_cast<int>(strategy)));
  Heap heap(options);
  heap.Attach("test", [&](Mutator& m) {
    Runtime rt(m, strategy);
    body(rt);
  });
}

inline constexpr std::array kStrategies = {Strategy::kImmutable, Strategy::kInPlace,
                                           Strategy::kVtable};

// Under each strategy and each root style, with objects moving all the time.
inline void Everywhere(const std::function<void(Runtime&)>& body, uint64_t stress = 7) {
  for (const char* collector : {"refcount", "compacting", "generational"}) {
    for (const Strategy strategy : kStrategies) {
      RunUnder({.collector = collector,
                .budget_bytes = 8 * kMiB,
                .gc_threads = 1,
                .verify = true,
                .stress = stress},
               strategy, body);
    }
  }
}

inline std::string Shown(Runtime& rt, Arg scalar) {
  return Defined(rt, scalar) ? ToUtf8(rt, scalar) : "undef";
}

#define EXPECT_REFUSED(statement, cause) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<RuntimeError>(testing::HasSubstr(cause)))

}  // namespace gclab::runtime::test
