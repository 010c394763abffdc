#include "workloads/replay/analysis.h"

#include <algorithm>
#include <bit>
#include <map>

#include "absl/container/flat_hash_map.h"

namespace gclab::replay {
namespace {

// `value(index)` for each object, except where that is kSkipped.
constexpr uint64_t kSkipped = UINT64_MAX;

template <class ValueOf>
Distribution DistributionOf(const Graph& graph, ValueOf value_of) {
  absl::flat_hash_map<uint64_t, uint64_t> unordered;
  for (Index index = 0; index < graph.size(); ++index) ++unordered[value_of(index)];
  const uint64_t total = graph.size() - unordered[kSkipped];
  unordered.erase(kSkipped);
  Distribution found;
  uint64_t below = 0;
  for (const auto& [value, count] :
       std::map<uint64_t, uint64_t>(unordered.begin(), unordered.end())) {
    found.histogram.resize(std::bit_width(value) + 1);
    found.histogram.back() += count;
    found.mean +=
        static_cast<double>(value) * static_cast<double>(count) / static_cast<double>(total);
    if (100 * below < 50 * total) found.median = value;
    if (100 * below < 90 * total) found.p90 = value;
    if (100 * below < 99 * total) found.p99 = value;
    found.max = value;
    below += count;
  }
  return found;
}

// Tarjan's strongly connected components, without recursion.
uint64_t CountInCycles(const Graph& graph) {
  constexpr uint32_t kClosed = kNone;
  struct Frame {
    Index object;
    uint32_t edge;
    uint32_t number;
  };
  std::vector<uint32_t> low(graph.size());
  std::vector<Frame> path;
  std::vector<Index> open;
  uint32_t numbered = 0;
  uint64_t in_cycles = 0;
  const auto enter = [&](Index object) {
    path.push_back({object, graph.first_edge[object], low[object] = ++numbered});
    open.push_back(object);
  };
  for (Index start = 0; start < graph.size(); ++start) {
    if (low[start] == 0) enter(start);
    while (!path.empty()) {
      const auto [object, edge, number] = path.back();
      if (edge < graph.first_edge[object + 1]) {
        const Index target = graph.edges[edge];
        if (low[target] == 0) {
          enter(target);
        } else {
          low[object] = std::min(low[object], low[target]);
          ++path.back().edge;
        }
        continue;
      }
      path.pop_back();
      if (low[object] != number) continue;
      size_t members = 0;
      for (; low[object] != kClosed; open.pop_back(), ++members) low[open.back()] = kClosed;
      if (members > 1 || std::ranges::count(graph.EdgesOf(object), object) != 0)
        in_cycles += members;
    }
  }
  return in_cycles;
}

std::vector<Summary::Type> LargestTypes(const Graph& graph) {
  constexpr size_t kListed = 10;
  std::vector<std::pair<uint64_t, uint64_t>> totals(graph.type_names.size());
  for (Index index = 0; index < graph.size(); ++index) {
    ++totals[graph.types[index]].first;
    totals[graph.types[index]].second += graph.bytes[index];
  }
  std::map<std::string_view, Summary::Type> by_name;
  for (size_t type = 0; type < totals.size(); ++type) {
    by_name[graph.type_names[type]].objects += totals[type].first;
    by_name[graph.type_names[type]].bytes += totals[type].second;
  }
  std::vector<Summary::Type> types;
  for (const auto& [name, type] : by_name) {
    if (type.objects != 0) types.push_back({std::string(name), type.objects, type.bytes});
  }
  std::ranges::stable_sort(types, std::greater(), &Summary::Type::bytes);
  types.resize(std::min(types.size(), kListed));
  return types;
}

}  // namespace

std::vector<uint32_t> Depths(const Graph& graph) {
  // Each entry waits for both its table and its key.
  absl::flat_hash_map<Index, std::vector<const Graph::WeakEntry*>> entries;
  std::vector<bool> awaited(graph.size());
  for (const Graph::WeakEntry& entry : graph.weak_entries) {
    for (const Index needed : {entry.table, entry.key}) {
      entries[needed].push_back(&entry);
      awaited[needed] = true;
    }
  }
  std::vector<uint32_t> depths(graph.size(), kNone);
  std::vector<Index> order;
  const auto reach = [&](Index object, uint32_t depth) {
    if (depths[object] != kNone) return;
    depths[object] = depth;
    order.push_back(object);
  };
  for (const Index root : graph.roots) reach(root, 0);
  for (size_t next = 0; next < order.size();) {
    const Index object = order[next++];
    for (const Index target : graph.EdgesOf(object)) reach(target, depths[object] + 1);
    if (!awaited[object]) continue;
    for (const Graph::WeakEntry* entry : entries[object]) {
      if (std::max(depths[entry->table], depths[entry->key]) <= depths[object])
        reach(entry->value, depths[object] + 1);
    }
  }
  return depths;
}

Summary Summarise(const Graph& graph) {
  Summary summary;
  summary.objects_in_cycles = CountInCycles(graph);
  const std::vector<uint32_t> depths = Depths(graph);
  for (Index index = 0; index < graph.size(); ++index) {
    summary.bytes += graph.bytes[index];
    if (depths[index] == kNone) continue;
    ++summary.reachable_objects;
    summary.reachable_bytes += graph.bytes[index];
  }
  summary.sizes = DistributionOf(graph, [&](Index index) { return graph.bytes[index]; });
  summary.out_degrees =
      DistributionOf(graph, [&](Index index) { return graph.EdgesOf(index).size(); });
  summary.depths = DistributionOf(
      graph, [&](Index index) { return depths[index] == kNone ? kSkipped : depths[index]; });
  summary.largest_types = LargestTypes(graph);
  return summary;
}

}  // namespace gclab::replay
