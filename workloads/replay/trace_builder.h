#pragma once

#include "absl/container/flat_hash_map.h"
#include "workloads/replay/byte_source.h"
#include "workloads/replay/recording.h"

namespace gclab::replay {

// Turns what a trace does to objects into operations on cells.
//
// An object has a cell from its allocation to the last time that the trace uses it or takes a root
// from it. It is reachable all that while, so the cell never lengthens its life.
class TraceBuilder {
 public:
  TraceBuilder(Recording::Format format, const Lines& lines) : lines_(lines) {
    recording_.format = format;
  }

  // `type` is any number that the type has to itself.
  Index Allocate(uint64_t bytes, uint64_t slots, uint64_t type);
  void Write(Index object, uint32_t slot, Index target) {
    Add({.kind = Operation::kWrite, .object = object, .number = slot, .target = target});
  }
  void Read(Index object);
  // It has lost a root.
  void Unroot(Index object) { Add({.kind = Operation::kDrop, .object = object}); }

  Graph& graph() { return recording_.graph; }
  // Once the graph has its roots and edges. Types are named `type_prefix` and their number.
  Recording Finish(uint64_t peak_live_bytes, const std::string& type_prefix);

 private:
  void Add(Operation operation) { recording_.trace.operations.push_back(operation); }
  void MarkLastUses();
  void AssignCells();

  const Lines& lines_;
  Recording recording_;
  absl::flat_hash_map<uint64_t, uint32_t> types_;
};

}  // namespace gclab::replay
