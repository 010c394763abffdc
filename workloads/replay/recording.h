#pragma once

// What the readers produce. It knows nothing of collectors.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gclab::replay {

// An object's place in a graph.
using Index = uint32_t;
inline constexpr Index kNone = UINT32_MAX;
inline constexpr size_t kMaxObjects = size_t{1} << 31;
inline constexpr size_t kMaxEdges = kNone - 1;
inline constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 40;

struct Graph {
  struct WeakEdge {
    Index holder;
    Index target;
  };
  // The value is alive while both the table and the key are.
  struct WeakEntry {
    Index table;
    Index key;
    Index value;
  };

  size_t size() const { return bytes.size(); }
  std::span<const Index> EdgesOf(Index object) const {
    return {edges.data() + first_edge[object], edges.data() + first_edge[object + 1]};
  }
  // The object takes the edges that have been added since the last one.
  void Close(uint64_t size, uint32_t type) {
    bytes.push_back(size);
    types.push_back(type);
    first_edge.push_back(static_cast<uint32_t>(edges.size()));
  }

  std::vector<uint64_t> bytes;  // As the file gives them.
  std::vector<uint32_t> types;
  std::vector<std::string> type_names;
  std::vector<uint32_t> first_edge = {0};
  std::vector<Index> edges;  // Strong, and never null.
  std::vector<WeakEdge> weak_edges;
  std::vector<WeakEntry> weak_entries;
  std::vector<Index> roots;
};

// One step of a replay, which keeps the objects that it will need in numbered cells.
struct Operation {
  enum Kind : uint8_t { kAllocate, kWrite, kRead, kDrop };

  Kind kind;
  // This is the last that the trace has to do with the cell's object.
  bool drops_object = false;
  bool drops_target = false;
  uint32_t object;
  uint32_t number = 0;  // An allocation's count of slots, or the slot to write.
  uint32_t target = kNone;
};

struct Trace {
  std::vector<Operation> operations;
  uint32_t cells = 0;
  uint64_t peak_live_bytes = 0;  // Roughly: dead cycles may count for a while.
  // The sum of the indexes of the objects that are read.
  uint64_t read_sum = 0;
};

struct Recording {
  enum class Format : uint8_t { kV8, kHprof, kGarcosim, kHeaptrack };

  bool is_trace() const { return format >= Format::kGarcosim; }

  Format format = Format::kV8;
  // For a trace: every object, in order of allocation, with the edges of those alive at the end.
  Graph graph;
  Trace trace;
  // The format's own: "instances", "lines".
  std::vector<std::string> count_names;
  std::vector<uint64_t> counts;

  void AddCount(std::string name, uint64_t count) {
    count_names.push_back(std::move(name));
    counts.push_back(count);
  }
};

}  // namespace gclab::replay
