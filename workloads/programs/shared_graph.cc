#include <utility>

#include "workloads/trees.h"

namespace gclab {
namespace {

// The checksum counts what no order of swaps can change: the targets of the edges, the parcels that
// were made, and the visits.
class SharedGraph final : public Workload {
 public:
  explicit SharedGraph(const WorkloadInput& input)
      : nodes_(CountOf(input, "nodes")),
        requests_(CountOf(input, "requests")),
        threads_(input.threads),
        seed_(input.seed) {}

  size_t RequestsPerThread() const override { return requests_; }

  void Prepare(Mutator& m) override {
    const auto graph = m.NewVarray<Field<Pmc>>(nodes_);
    for (size_t index = 0; index < nodes_; ++index) {
      const auto node = m.NewPmc(kNodeType, m.New<Vertex>(Parcels::BottomUp(m, kParcelDepth)));
      node->flags() = index;
      m.Store(graph, index, node);
    }
    for (size_t index = 0; index < nodes_; ++index) {
      auto* vertex = (*graph)[index]->body<Vertex>();
      for (size_t edge = 0; edge < kDegree; ++edge) {
        m.StoreInto(vertex, vertex->edges[edge], (*graph)[(index + edge + 1) % nodes_]);
      }
    }
    m.Share(graph.get());
    graph_ = Root(m, graph);
  }

  uint64_t Run(Mutator& m, Worker& worker) override {
    Random random(Random(seed_ + worker.index()).Next());
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] { sum += Rewire(m, random, request); });
    }
    return sum;
  }

  uint64_t Finish(Mutator& m) override {
    uint64_t sum = 0;
    for (const Field<Pmc>& node : graph_->elements()) {
      const Held held(m, node);
      const auto* vertex = held->body<Vertex>();
      sum += vertex->visits + Weigh(vertex->parcel.get());
      for (const Field<Pmc>& edge : vertex->edges) sum += edge->flags();
    }
    graph_ = {};
    return sum;
  }

  uint64_t Answer() const {
    const uint64_t parcels = nodes_ + threads_ * requests_;
    const uint64_t stamps = threads_ * (requests_ * (requests_ - 1) / 2);
    const uint64_t targets = kDegree * (nodes_ * (nodes_ - 1) / 2);
    return parcels * NodesInTree(kParcelDepth) + stamps + targets + 2 * requests_ * threads_;
  }

 private:
  using Parcels = Trees<NumberedNode>;
  static constexpr size_t kDegree = 4;
  static constexpr int kParcelDepth = 2;
  static constexpr int kScratchDepth = 4;
  static constexpr PmcVtable kNodeType = {"GraphNode"};

  struct Vertex : Object {
    Field<Parcels::Node> parcel;
    uint64_t visits;
    std::array<Field<Pmc>, kDegree> edges;
    static constexpr auto kShape = Fields(&Vertex::parcel, &Vertex::edges);
  };

  static uint64_t Weigh(Parcels::Node* parcel) {
    return Parcels::Count(parcel) + static_cast<uint64_t>(parcel->i);
  }

  // Swaps an edge of two nodes, trades parcels with one, and gives the other a new body.
  uint64_t Rewire(Mutator& m, Random& random, size_t request) {
    Parcels::CountTemporary(m, kScratchDepth);
    const auto parcel = Parcels::BottomUp(m, kParcelDepth);
    parcel->i = static_cast<int32_t>(request);
    const auto successor = m.New<Vertex>();
    Pmc* one = (*graph_.get())[random.Below(nodes_)].get();
    Pmc* other = (*graph_.get())[random.Below(nodes_)].get();
    const HeldAll both(m, one, other);

    auto* first = one->body<Vertex>();
    auto* second = other->body<Vertex>();
    Field<Pmc>& first_edge = first->edges[random.Below(kDegree)];
    Field<Pmc>& second_edge = second->edges[random.Below(kDegree)];
    Pmc* displaced = first_edge.get();
    m.StoreInto(first, first_edge, second_edge);
    m.StoreInto(second, second_edge, displaced);
    const uint64_t received = Weigh(first->parcel.get());
    m.Store(first, &Vertex::parcel, parcel);
    ++first->visits;

    successor->visits = second->visits + 1;
    m.Store(successor, &Vertex::parcel, second->parcel);
    for (size_t edge = 0; edge < kDegree; ++edge) {
      m.StoreInto(successor, successor->edges[edge], second->edges[edge]);
    }
    m.Become(other, kNodeType, successor.get());
    return received;
  }

  size_t nodes_;
  size_t requests_;
  uint64_t threads_;
  uint64_t seed_;
  Root<Varray<Field<Pmc>>> graph_;
};

const bool kSharedGraphRegistered = RegisterWorkload<SharedGraph>({
    .name = "shared-graph",
    .summary = "All threads rewire one graph of shared PMCs, and hand objects to each other",
    .parameters = {OptionSpec::Integer("nodes", 100000, 1, 1000000000, "PMCs in the graph"),
                   OptionSpec::Integer("requests", 500000, 1, 2000000000, "For each thread")},
    .scaling = Scaling::kSharedData,
    .quick = {{"nodes", "20000"}, {"requests", "100000"}},
    .tiny = {{"nodes", "20"}, {"requests", "600"}},
});

}  // namespace
}  // namespace gclab
