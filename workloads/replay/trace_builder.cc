#include "workloads/replay/trace_builder.h"

#include <ranges>

namespace gclab::replay {

Index TraceBuilder::Allocate(uint64_t bytes, uint64_t slots, uint64_t type) {
  Graph& all = graph();
  if (all.size() == kMaxObjects) lines_.Fail("the trace is past the limit of 2^31 objects");
  if (bytes > kMaxObjectBytes || slots > kMaxObjects)
    lines_.Fail("the object is past the limit of 1 TiB or 2^31 slots");
  const auto index = static_cast<Index>(all.size());
  all.bytes.push_back(bytes);
  all.types.push_back(types_.try_emplace(type, types_.size()).first->second);
  Add({.kind = Operation::kAllocate, .object = index, .number = static_cast<uint32_t>(slots)});
  return index;
}

void TraceBuilder::Read(Index object) {
  Add({.kind = Operation::kRead, .object = object});
  recording_.trace.read_sum += object;
}

void TraceBuilder::MarkLastUses() {
  std::vector<bool> needed_later(graph().size());
  for (const Index root : graph().roots) needed_later[root] = true;
  const auto is_last = [&](Index object) {
    const bool last = object != kNone && !needed_later[object];
    if (last) needed_later[object] = true;
    return last;
  };
  for (Operation& operation : recording_.trace.operations | std::views::reverse) {
    operation.drops_object = is_last(operation.object);
    operation.drops_target = is_last(operation.target);
  }
  std::erase_if(recording_.trace.operations, [](const Operation& one) {
    return one.kind == Operation::kDrop && !one.drops_object;
  });
}

void TraceBuilder::AssignCells() {
  Trace& trace = recording_.trace;
  std::vector<uint32_t> cell_of(graph().size());
  std::vector<uint32_t> free_cells;
  for (Operation& operation : trace.operations) {
    if (operation.kind == Operation::kAllocate) {
      if (free_cells.empty()) free_cells.push_back(trace.cells++);
      cell_of[operation.object] = free_cells.back();
      free_cells.pop_back();
    }
    operation.object = cell_of[operation.object];
    if (operation.target != kNone) operation.target = cell_of[operation.target];
    if (operation.drops_object) free_cells.push_back(operation.object);
    if (operation.drops_target) free_cells.push_back(operation.target);
  }
}

Recording TraceBuilder::Finish(uint64_t peak_live_bytes, const std::string& type_prefix) {
  if (graph().size() == 0) lines_.Fail("the trace allocates nothing");
  graph().first_edge.resize(graph().size() + 1);
  graph().type_names.resize(types_.size());
  for (const auto& [number, type] : types_)
    graph().type_names[type] = type_prefix + std::to_string(number);
  MarkLastUses();
  AssignCells();
  recording_.trace.peak_live_bytes = peak_live_bytes;
  recording_.AddCount("lines", lines_.count());
  recording_.AddCount("peak_live_bytes", peak_live_bytes);
  return std::move(recording_);
}

}  // namespace gclab::replay
