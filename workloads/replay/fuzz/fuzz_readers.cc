// libFuzzer's entry. Any bytes must give a UsageError, or a recording that the rest can use.

#include <algorithm>
#include <cstdlib>

#include "shapes/errors.h"
#include "workloads/replay/analysis.h"
#include "workloads/replay/readers.h"
#include "workloads/replay/turnover.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gclab::replay;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fmemopen(const_cast<uint8_t*>(data), size, "r"),
                                                   std::fclose);
  try {
    ByteSource source(file.get(), "input");
    const Recording recording = Read(source);
    const Summary summary = Summarise(recording.graph);
    if (Turnover(recording.graph, 3).members > summary.reachable_objects) std::abort();
    // A replay must never use an empty cell, and must end with the roots alone.
    std::vector<bool> full(recording.trace.cells);
    for (const Operation& step : recording.trace.operations) {
      if (full.at(step.object) == (step.kind == Operation::kAllocate) ||
          (step.target != kNone && !full.at(step.target)))
        std::abort();
      full[step.object] = !step.drops_object;
      if (step.drops_target) full[step.target] = false;
    }
    if (recording.is_trace() && std::ranges::count(full, true) != std::ssize(recording.graph.roots))
      std::abort();
  } catch (const gclab::UsageError&) {
    return 0;
  }
  return 0;
}
