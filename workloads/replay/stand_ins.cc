#include "workloads/replay/stand_ins.h"

#include <map>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "workloads/random.h"
#include "workloads/replay/analysis.h"
#include "workloads/replay/load.h"

namespace gclab::replay {
namespace {

constexpr const char* kStandInName = "an object from a file";
constexpr size_t kIndexedVarrayBytes = sizeof(VarrayBase) + kGranule;

enum class Elements : uint8_t { kNone, kReferences, kWords };

ShapeId ShapeFor(size_t bytes, size_t slots, Elements elements) {
  static std::mutex mutex;
  static absl::flat_hash_map<std::tuple<size_t, size_t, Elements>, ShapeId> known;
  const std::lock_guard lock(mutex);
  ShapeId& id = known[{bytes, slots, elements}];
  if (id != 0) return id;
  Shape shape = {.name = kStandInName,
                 .size = bytes,
                 .element_size = elements == Elements::kNone ? 0 : kGranule};
  for (size_t slot = 0; slot < slots; ++slot)
    shape.references.push_back(static_cast<uint32_t>((2 + slot) * kGranule));
  if (elements == Elements::kReferences) shape.element_references = {0};
  return id = RegisterShape(std::move(shape));
}

uint64_t Mixed(uint64_t holder, uint64_t target) { return Random(holder << 32 | target).Next(); }

}  // namespace

Form Form::For(uint64_t bytes, uint64_t slots) {
  constexpr size_t kLargestFixed = 512;
  constexpr size_t kMaxPadding = kGiB;
  bytes = RoundUp(bytes, kGranule);
  if (slots + 2 <= Layout::kMaskedWords && bytes <= kLargestFixed) {
    return {ShapeFor(std::max(bytes, (2 + slots) * kGranule), slots, Elements::kNone), 0};
  }
  const uint64_t rest = bytes - std::min(bytes, kIndexedVarrayBytes + slots * kGranule);
  if (slots == 0 ? rest / kGranule > VarrayBase::kMaxCapacity : rest > kMaxPadding) {
    throw UsageError("the file has an object of " + FormatBytes(bytes) +
                     ", which is past the limit of 32 GiB, or 1 GiB beside its references");
  }
  if (slots == 0)
    return {ShapeFor(kIndexedVarrayBytes, 0, Elements::kWords),
            static_cast<uint32_t>(rest / kGranule)};
  // Within 1%, so that there are few shapes.
  const size_t padding = RoundUp(rest, std::max(kGranule, std::bit_floor(rest) / 128));
  return {ShapeFor(kIndexedVarrayBytes + padding, 0, Elements::kReferences),
          static_cast<uint32_t>(slots)};
}

uint64_t ChecksumOf(const Graph& graph) {
  const std::vector<uint32_t> depths = Depths(graph);
  uint64_t sum = 0;
  for (Index index = 0; index < graph.size(); ++index) {
    if (depths[index] == kNone) continue;
    sum += Mixed(index, kNone);
    for (const Index target : graph.EdgesOf(index)) sum += Mixed(index, target);
  }
  return sum;
}

uint64_t ChecksumOf(Mutator& m, std::span<Field<Object>> roots, size_t objects) {
  std::vector<bool> seen(objects);
  std::vector<Object*> unvisited;
  std::multimap<uint64_t, Object*> values_by_key;
  const auto reach = [&](Object* object) {
    if (object == nullptr) return;
    if (IndexIn(object) >= objects) throw HeapCorrupt("an object has lost its index");
    if (!seen[IndexIn(object)]) unvisited.push_back(object);
    seen[IndexIn(object)] = true;
  };
  for (const Field<Object>& root : roots) reach(root.get());
  uint64_t sum = 0;
  while (!unvisited.empty()) {
    Object* object = unvisited.back();
    unvisited.pop_back();
    const uint64_t index = IndexIn(object);
    sum += Mixed(index, kNone);
    while (const auto waiting = values_by_key.extract(index)) reach(waiting.mapped());
    for (const Field<Object>& slot : SlotsIn(object)) {
      if (!slot) continue;
      if (!LayoutOf(slot.get()).Is(Layout::kEphemeron)) {
        sum += Mixed(index, IndexIn(slot.get()));
        reach(slot.get());
        continue;
      }
      const auto key = m.KeyOf(static_cast<Ephemeron*>(slot.get()));
      const auto value = m.ValueOf(static_cast<Ephemeron*>(slot.get()));
      if (!key || !value) continue;
      if (seen.at(IndexIn(key.get()))) {
        reach(value.get());
      } else {
        values_by_key.emplace(IndexIn(key.get()), value.get());
      }
    }
  }
  return sum;
}

void AddCensus(Heap& heap, const Graph& graph, size_t copies, size_t threads, Facts& facts) {
  double objects = 0;
  double bytes = 0;
  heap.Attach("census", [&](Mutator& m) {
    const Nanos start = Now();
    m.Collect();
    facts["final_collection_ms"] = static_cast<double>(Now() - start) / kMillisecond;
    heap.ForEachObject(m, [&](Object* object) {
      if (ShapeOf(object).name != kStandInName) return;
      ++objects;
      bytes += static_cast<double>(graph.bytes.at(IndexIn(object)));
    });
  });
  facts["loaded_objects"] = static_cast<double>(graph.size());
  facts["copies"] = static_cast<double>(copies);
  facts["surviving_objects"] = objects / static_cast<double>(copies * threads);
  facts["surviving_bytes"] = bytes / static_cast<double>(copies * threads);
}

OptionSpec FileParameter() { return OptionSpec::Text("file", "", "It may be gzip or zstd"); }

OptionSpec CopiesParameter() {
  return OptionSpec::Integer("copies", 0, 0, 1000000,
                             "Side by side, for each thread; 0 makes about 32 MiB live");
}

size_t CopiesFor(const WorkloadInput& input, uint64_t live_bytes) {
  constexpr uint64_t kMostByDefault = 100000;
  const size_t given = CountOf(input, "copies");
  return given != 0 ? given : std::clamp<uint64_t>(32 * kMiB / (live_bytes + 1), 1, kMostByDefault);
}

void Preload(const Options& parameters) { ShareWithChildren(parameters.Text("file")); }

}  // namespace gclab::replay
