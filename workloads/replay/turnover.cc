#include "workloads/replay/turnover.h"

#include <algorithm>

#include "workloads/replay/analysis.h"

namespace gclab::replay {
namespace {

std::vector<bool> Replaceable(const Graph& graph, const std::vector<uint32_t>& depths) {
  constexpr uint8_t kManyHolders = 64;
  constexpr uint64_t kLarge = 65536;
  std::vector<uint8_t> holders(graph.size());
  for (Index index = 0; index < graph.size(); ++index) {
    if (depths[index] == kNone) continue;
    for (const Index target : graph.EdgesOf(index))
      holders[target] = std::min<uint8_t>(holders[target] + 1, kManyHolders);
  }
  for (const Index root : graph.roots) holders[root] = kManyHolders;
  for (const Graph::WeakEdge& edge : graph.weak_edges) holders[edge.target] = kManyHolders;
  for (const Graph::WeakEntry& entry : graph.weak_entries)
    holders[entry.key] = holders[entry.value] = kManyHolders;
  std::vector<bool> replaceable(graph.size());
  for (Index index = 0; index < graph.size(); ++index) {
    replaceable[index] =
        depths[index] != kNone && holders[index] < kManyHolders &&
        std::max<uint64_t>(graph.bytes[index], 8 * graph.EdgesOf(index).size()) < kLarge;
  }
  return replaceable;
}

}  // namespace

Turnover::Turnover(const Graph& graph, size_t part_size) {
  const std::vector<uint32_t> depths = Depths(graph);
  const std::vector<bool> replaceable = Replaceable(graph, depths);
  // Each member's place in the whole order, which gives its part and its number in that.
  std::vector<uint32_t> ranks(graph.size(), kNone);
  std::vector<Index> unvisited;
  for (Index start = 0; start < graph.size(); ++start) {
    if (depths[start] != kNone && !replaceable[start]) unvisited.push_back(start);
    while (!unvisited.empty()) {
      const Index object = unvisited.back();
      unvisited.pop_back();
      if (ranks[object] != kNone) continue;
      if (replaceable[object]) {
        if (members % part_size == 0) parts.emplace_back();
        parts.back().members.push_back({object, kNone});
        ranks[object] = static_cast<uint32_t>(members++);
      }
      const std::span<const Index> edges = graph.EdgesOf(object);
      std::copy_if(edges.rbegin(), edges.rend(), std::back_inserter(unvisited),
                   [&](Index target) { return replaceable[target] && ranks[target] == kNone; });
    }
  }
  for (Index object = 0; object < graph.size(); ++object) {
    if (depths[object] == kNone) continue;
    const uint32_t rank = ranks[object];
    const auto number = static_cast<uint32_t>(rank % part_size);
    const std::span<const Index> edges = graph.EdgesOf(object);
    for (uint32_t slot = 0; slot < edges.size(); ++slot) {
      if (!replaceable[edges[slot]]) continue;
      const size_t part = ranks[edges[slot]] / part_size;
      const auto target = static_cast<uint32_t>(ranks[edges[slot]] % part_size);
      if (rank != kNone && rank / part_size == part) {
        parts[part].inside.push_back({number, slot, target});
        continue;
      }
      if (anchors.empty() || anchors.back() != object) anchors.push_back(object);
      const auto anchor = static_cast<uint32_t>(anchors.size() - 1);
      parts[part].from_outside.push_back({anchor, slot, target});
      if (rank != kNone) parts[rank / part_size].members[number].anchor = anchor;
    }
  }
  for (Part& part : parts) std::ranges::stable_sort(part.inside, {}, &Link::holder);
}

}  // namespace gclab::replay
