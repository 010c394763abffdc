#pragma once

// The heap objects that stand for a file's objects. Each has the file's size if that leaves room
// for its slots and its index, and a shape that is made at run time.

#include <span>

#include "heap/gclab.h"
#include "workloads/replay/recording.h"
#include "workloads/workload.h"

namespace gclab::replay {

// Worked out before the clock starts.
struct Form {
  // Throws UsageError past a varray's limits.
  static Form For(uint64_t bytes, uint64_t slots);
  size_t bytes() const {
    return layout_table[shape].size + size_t{elements} * layout_table[shape].element_size;
  }

  ShapeId shape;
  uint32_t elements;
};

// The index follows the header, and in a varray the counts too.
inline uint64_t& IndexIn(Object* object) {
  return reinterpret_cast<uint64_t*>(object)[LayoutOf(object).element_size == 0 ? 1 : 2];
}

inline std::span<Field<Object>> SlotsIn(Object* object) {
  const Layout& layout = LayoutOf(object);
  const std::span<Object*> slots =
      layout.Is(Layout::kReferenceArray)
          ? ElementSlots(object, layout)
          : std::span(WordsOf(object) + 2, static_cast<size_t>(std::popcount(layout.mask)));
  return {reinterpret_cast<Field<Object>*>(slots.data()), slots.size()};
}

template <class M>
LocalIn<M, Object> NewStandIn(M& m, Form form, Index index) {
  auto object = m.NewShaped(form.shape, form.elements);
  IndexIn(object.get()) = index;
  return object;
}

using Cells = Varray<Field<Object>>;

// Of the objects that the roots reach, and their edges. The second reads the heap, and must give
// the same. It does not poll.
uint64_t ChecksumOf(const Graph& graph);
uint64_t ChecksumOf(Mutator& m, std::span<Field<Object>> roots, size_t objects);

// Collects, and adds `loaded_objects`, `copies`, `final_collection_ms`, and for one copy
// `surviving_objects` and `surviving_bytes`.
void AddCensus(Heap& heap, const Graph& graph, size_t copies, size_t threads, Facts& facts);

// The parameters that both workloads have.
OptionSpec FileParameter();
OptionSpec CopiesParameter();
// `copies` as given, or as many as make about 32 MiB of this many bytes.
size_t CopiesFor(const WorkloadInput& input, uint64_t live_bytes);
void Preload(const Options& parameters);

}  // namespace gclab::replay
