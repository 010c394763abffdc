#include <cmath>

#include "workloads/replay/load.h"
#include "workloads/replay/stand_ins.h"

namespace gclab::replay {
namespace {

// Each thread runs the whole trace in the file's order, on its own copies, which take turns.
class Replay final : public StyledWorkload<Replay> {
 public:
  explicit Replay(const WorkloadInput& input)
      : recording_(Load(input.parameters.Text("file"))),
        graph_(recording_->graph),
        trace_(recording_->trace),
        cells_of_threads_(input.threads) {
    if (!recording_->is_trace())
      throw UsageError("'" + input.parameters.Text("file") +
                       "' is a heap dump, not a trace: use the workload `snapshot`");
    uint64_t allocated = 0;
    uint64_t in_file = 1;
    forms_.reserve(graph_.size());
    for (const Operation& operation : trace_.operations) {
      if (operation.kind != Operation::kAllocate) continue;
      in_file += graph_.bytes[forms_.size()];
      allocated +=
          forms_.emplace_back(Form::For(graph_.bytes[forms_.size()], operation.number)).bytes();
    }
    // By default, no more than a few seconds' work.
    constexpr uint64_t kMostOperations = 60000000;
    constexpr uint64_t kTurns = 10;
    const uint64_t affordable = std::max<uint64_t>(kMostOperations / trace_.operations.size(), 1);
    const double share_live =
        static_cast<double>(trace_.peak_live_bytes + 1) / static_cast<double>(in_file);
    const auto wanted_repeats = static_cast<uint64_t>(std::ceil(kTurns * share_live));
    copies_ = CopiesFor(input, static_cast<uint64_t>(share_live * static_cast<double>(allocated)));
    if (CountOf(input, "copies") == 0)
      copies_ = std::clamp<uint64_t>(affordable / wanted_repeats, 1, copies_);
    repeats_ = CountOf(input, "repeats");
    if (repeats_ == 0) repeats_ = std::clamp<uint64_t>(affordable / copies_, 1, wanted_repeats);
  }

  template <class M>
  uint64_t Work(M& m, Worker& worker) {
    constexpr size_t kTurn = 4096;
    Root<Cells>& cells = cells_of_threads_[worker.index()] =
        Root(m, m.template NewVarray<Field<Object>>(copies_ * trace_.cells));
    const std::span<const Operation> all = trace_.operations;
    uint64_t sum = 0;
    for (size_t repeat = 0; repeat < repeats_; ++repeat) {
      Index next_object = 0;
      for (size_t first = 0; first < all.size(); first += kTurn) {
        const Index first_object = next_object;
        for (size_t copy = 0; copy < copies_; ++copy) {
          const size_t base = copy * trace_.cells;
          // What the last time through left behind.
          for (size_t cell = 0; first == 0 && cell < trace_.cells; ++cell)
            m.Store(cells, base + cell, nullptr);
          next_object = first_object;
          sum += Perform(m, all.subspan(first, std::min(kTurn, all.size() - first)), cells.get(),
                         base, next_object);
          m.Poll();
        }
      }
    }
    return sum;
  }

  uint64_t Audit(Mutator& m) override {
    uint64_t sum = 0;
    for (const Root<Cells>& cells : cells_of_threads_) {
      for (size_t copy = 0; copy < copies_; ++copy)
        sum += ChecksumOf(m, cells->elements().subspan(copy * trace_.cells, trace_.cells),
                          graph_.size());
    }
    return sum;
  }

  uint64_t Answer() const { return copies_ * (ChecksumOf(graph_) + repeats_ * trace_.read_sum); }

  void AddFacts(Heap& heap, Facts& facts) override {
    AddCensus(heap, graph_, copies_, cells_of_threads_.size(), facts);
    facts["repeats"] = static_cast<double>(repeats_);
  }

 private:
  template <class M>
  uint64_t Perform(M& m, std::span<const Operation> operations, Cells* cells, size_t base,
                   Index& next_object) const {
    Field<Object>* own = cells->data() + base;
    uint64_t sum = 0;
    for (const Operation& operation : operations) {
      Field<Object>& cell = own[operation.object];
      if (operation.kind == Operation::kAllocate) {
        m.StoreInto(cells, cell, NewStandIn(m, forms_[next_object], next_object));
        ++next_object;
      } else if (operation.kind == Operation::kWrite) {
        m.StoreInto(cell, SlotsIn(cell.get())[operation.number],
                    operation.target == kNone ? nullptr : own[operation.target].get());
      } else if (operation.kind == Operation::kRead) {
        sum += IndexIn(cell.get());
      }
      if (operation.drops_object) m.StoreInto(cells, cell, nullptr);
      if (operation.drops_target) m.StoreInto(cells, own[operation.target], nullptr);
    }
    return sum;
  }

  std::shared_ptr<const Recording> recording_;
  const Graph& graph_;
  const Trace& trace_;
  std::vector<Form> forms_;
  size_t copies_ = 1;
  size_t repeats_ = 1;
  std::vector<Root<Cells>> cells_of_threads_;
};

const bool kReplayRegistered = RegisterWorkload<Replay>({
    .name = "replay",
    .summary = "A GarCoSim trace or a heaptrack recording",
    .parameters = {FileParameter(), CopiesParameter(),
                   OptionSpec::Integer(
                       "repeats", 0, 0, 1000000000,
                       "Times through the trace; 0 allocates ten times its live bytes")},
    .scaling = Scaling::kCopyPerThread,
    .needs_file = true,
    .preload = Preload,
    .caveat = "a trace gives sizes and lifetimes, but none of the program's own work, and a "
              "heaptrack recording has no pointers. "
              "The file's threads run as one, in the file's order, and one table holds the objects "
              "that are yet to be used. Unless "
              "`copies` and `repeats` are set, a short trace is copied and repeated; each run's "
              "facts say how many times.",
});

}  // namespace
}  // namespace gclab::replay
