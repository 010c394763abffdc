#include "heap/workers.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <future>
#include <optional>
#include <thread>
#include <vector>

#include "heap/event_recorder.h"
#include "heap/sanitizers.h"

namespace gclab {

struct Workers::Arena {
  explicit Arena(unsigned count) : tasks(static_cast<int>(count)) {
    // oneTBB starts one worker fewer than there are cores, unless told otherwise.
    if (count > UsableCores()) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
  }

  std::optional<tbb::global_control> limit;
  tbb::task_arena tasks;
};

Workers::Workers(unsigned count, EventRecorder& events) : count_(count), events_(events) {
  if (count > 1 && !kThreadSanitizer) arena_ = std::make_unique<Arena>(count);
}

Workers::~Workers() = default;

void Workers::Run(absl::FunctionRef<void()> work) {
  const auto help = [&, caller = std::this_thread::get_id()] {
    const Nanos cpu = ThreadCpuTime();
    work();
    if (std::this_thread::get_id() != caller) events_.AddCollectorCpu(ThreadCpuTime() - cpu);
  };
  if (arena_ == nullptr) {
    // Debian's oneTBB is not built for TSan, which would take its hand-overs for races.
    std::vector<std::future<void>> helpers;
    for (unsigned index = 1; index < count_; ++index) {
      helpers.push_back(std::async(std::launch::async, help));
    }
    work();
    for (auto& helper : helpers) helper.get();
    return;
  }
  arena_->tasks.execute([&] {
    tbb::task_group helpers;
    for (unsigned index = 1; index < count_; ++index) helpers.run(help);
    helpers.run_and_wait([&] { work(); });
  });
}

void Workers::ForEach(size_t total, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < total; index = next++) work(index);
  };
  if (total > 1) {
    Run(take_turns);
  } else {
    take_turns();
  }
}

}  // namespace gclab
