
#include "absl/strings/numbers.h"
#include "workloads/random.h"
#include "workloads/replay/analysis.h"
#include "workloads/replay/load.h"
#include "workloads/replay/stand_ins.h"
#include "workloads/replay/turnover.h"

namespace gclab::replay {
namespace {

// Builds a dump's graph before the clock starts. Each request then copies a random part of it, and
// either drops the copy or puts it in the original's place.
class Snapshot final : public StyledWorkload<Snapshot> {
 public:
  explicit Snapshot(const WorkloadInput& input)
      : recording_(Load(input.parameters.Text("file"))),
        graph_(recording_->graph),
        part_size_(CountOf(input, "request_size")),
        retained_(input.parameters.Number("retained")),
        seed_(input.seed),
        copies_of_threads_(input.threads) {
    if (recording_->is_trace())
      throw UsageError("'" + input.parameters.Text("file") +
                       "' is a trace, not a heap dump: use the workload `replay`");
    const std::string& requests = input.parameters.Text("requests");
    if (requests != "auto" &&
        (!absl::SimpleAtoi(requests, &requests_) || requests_ > kMaxRequests)) {
      throw UsageError(
          "parameter 'requests' must be auto, or a whole number up to 2000000000, not '" +
          requests + "'");
    }
    copies_ = CopiesFor(input, ChooseForms());
    if (requests == "auto" || requests_ != 0) turnover_.emplace(graph_, part_size_);
    const size_t parts = turnover_ ? turnover_->parts.size() : 0;
    constexpr double kTurns = 3;
    if (requests == "auto")
      requests_ = static_cast<size_t>(kTurns * static_cast<double>(parts * copies_) /
                                      std::max(retained_, 0.05));
    if (parts == 0) requests_ = 0;
  }

  size_t RequestsPerThread() const override { return requests_; }
  bool BuildsFirst() const override { return true; }

  void Build(Mutator& m) override {
    const Nanos start = Now();
    const std::vector<Index> no_anchors;
    const std::vector<Index>& anchors = turnover_ ? turnover_->anchors : no_anchors;
    for (Copies& own : copies_of_threads_) {
      own.roots = Root(m, m.NewVarray<Field<Object>>(copies_ * graph_.roots.size()));
      own.anchors = Root(m, m.NewVarray<Field<Object>>(copies_ * anchors.size()));
      for (size_t copy = 0; copy < copies_; ++copy) {
        const Local<Cells> all = BuildOne(m);
        const auto keep = [&](const Root<Cells>& table, const std::vector<Index>& objects) {
          for (size_t at = 0; at < objects.size(); ++at)
            m.Store(table, copy * objects.size() + at, (*all)[objects[at]]);
        };
        keep(own.roots, graph_.roots);
        keep(own.anchors, anchors);
      }
    }
    // The steady state starts without the scaffolding.
    m.Collect();
    build_time_ = Now() - start;
  }

  template <class M>
  uint64_t Work(M& m, Worker& worker) {
    const Nanos start = Now();
    const auto fresh = m.template NewVarray<Field<Object>>(part_size_);
    std::vector<Object*> originals(part_size_);
    Cells* anchors = copies_of_threads_[worker.index()].anchors.get();
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] {
        const Choice choice = Choose(random);
        const std::vector<Turnover::Member>& members = choice.part->members;
        for (size_t at = 0; at < members.size(); ++at)
          m.Store(fresh, at, NewStandIn(m, forms_[members[at].object], members[at].object));
        sum += Copy(m, choice, anchors, fresh.get(), originals);
      });
    }
    if (worker.index() == 0) steady_time_ = Now() - start;
    return sum;
  }

  uint64_t Audit(Mutator& m) override {
    uint64_t sum = 0;
    for (Copies& own : copies_of_threads_) {
      own.anchors = {};
      for (size_t copy = 0; copy < copies_; ++copy) {
        sum += ChecksumOf(
            m, own.roots->elements().subspan(copy * graph_.roots.size(), graph_.roots.size()),
            graph_.size());
      }
    }
    return sum;
  }

  uint64_t Answer() const {
    uint64_t sum = copies_ * ChecksumOf(graph_);
    Random random(seed_);
    for (size_t request = 0; request < requests_; ++request)
      sum += Choose(random).part->members.back().object;
    return sum;
  }

  void AddFacts(Heap& heap, Facts& facts) override {
    AddCensus(heap, graph_, copies_, copies_of_threads_.size(), facts);
    facts["replaceable_objects"] = turnover_ ? static_cast<double>(turnover_->members) : 0;
    facts["build_ms"] = static_cast<double>(build_time_) / kMillisecond;
    facts["steady_ms"] = static_cast<double>(steady_time_) / kMillisecond;
  }

 private:
  static constexpr size_t kMaxRequests = 2000000000;

  struct Copies {
    Root<Cells> roots;
    Root<Cells> anchors;
  };
  struct Choice {
    const Turnover::Part* part;
    size_t first_anchor;
    bool retained;
  };

  // An object's strong edges come first, and then a slot for each ephemeron. Returns the bytes of
  // all.
  uint64_t ChooseForms() {
    std::vector<uint32_t> weak(graph_.size());
    for (const Graph::WeakEdge& edge : graph_.weak_edges) ++weak[edge.holder];
    for (const Graph::WeakEntry& entry : graph_.weak_entries) ++weak[entry.table];
    uint64_t bytes = 0;
    forms_.reserve(graph_.size());
    for (Index index = 0; index < graph_.size(); ++index) {
      bytes += forms_
                   .emplace_back(
                       Form::For(graph_.bytes[index], graph_.EdgesOf(index).size() + weak[index]))
                   .bytes();
    }
    return bytes;
  }

  Local<Cells> BuildOne(Mutator& m) const {
    auto all = m.NewVarray<Field<Object>>(graph_.size());
    for (Index index = 0; index < graph_.size(); ++index)
      m.Store(all, index, NewStandIn(m, forms_[index], index));
    std::vector<uint32_t> filled(graph_.size());
    const auto link = [&](Index holder, Object* target) {
      Object* object = (*all)[holder].get();
      m.StoreInto(object, SlotsIn(object)[filled[holder]++], target);
    };
    for (Index index = 0; index < graph_.size(); ++index) {
      for (const Index target : graph_.EdgesOf(index)) link(index, (*all)[target].get());
    }
    for (const Graph::WeakEdge& edge : graph_.weak_edges)
      link(edge.holder, m.NewWeak(m.Hold((*all)[edge.target])).get());
    for (const Graph::WeakEntry& entry : graph_.weak_entries) {
      link(entry.table,
           m.NewEphemeron(m.Hold((*all)[entry.key]), m.Hold((*all)[entry.value])).get());
    }
    return all;
  }

  Choice Choose(Random& random) const {
    const Turnover::Part& part = turnover_->parts[random.Below(turnover_->parts.size())];
    return {&part, random.Below(copies_) * turnover_->anchors.size(), random.Chance(retained_)};
  }

  // Fills in the fresh objects, and returns the index that it read from the last original. It does
  // not poll, and nothing is released until every original has been read.
  template <class M>
  static uint64_t Copy(M& m, const Choice& choice, Cells* anchors, Cells* fresh,
                       std::vector<Object*>& originals) {
    const Turnover::Part& part = *choice.part;
    const auto anchor = [&](uint32_t number) {
      return (*anchors)[choice.first_anchor + number].get();
    };
    const auto copy_of = [&](size_t member) { return fresh->data()[member].get(); };
    const auto point = [&](Object* holder, const Turnover::Link& link) {
      m.StoreInto(holder, SlotsIn(holder)[link.slot], copy_of(link.target));
    };
    for (const Turnover::Link& link : part.from_outside)
      originals[link.target] = SlotsIn(anchor(link.holder))[link.slot].get();
    for (const Turnover::Link& link : part.inside)
      originals[link.target] = SlotsIn(originals[link.holder])[link.slot].get();
    for (size_t member = 0; member < part.members.size(); ++member) {
      Field<Object>* slot = SlotsIn(copy_of(member)).data();
      for (const Field<Object>& original : SlotsIn(originals[member]))
        m.StoreInto(copy_of(member), *slot++, original);
    }
    const uint64_t last = IndexIn(originals[part.members.size() - 1]);
    for (const Turnover::Link& link : part.inside) point(copy_of(link.holder), link);
    for (size_t at = 0; choice.retained && at < part.from_outside.size(); ++at)
      point(anchor(part.from_outside[at].holder), part.from_outside[at]);
    for (size_t member = 0; member < part.members.size(); ++member) {
      const uint32_t number = part.members[member].anchor;
      if (choice.retained && number != kNone)
        m.Store(anchors, choice.first_anchor + number, copy_of(member));
      m.Store(fresh, member, nullptr);
    }
    return last;
  }

  std::shared_ptr<const Recording> recording_;
  const Graph& graph_;
  size_t part_size_;
  double retained_;
  uint64_t seed_;
  size_t copies_ = 1;
  size_t requests_ = 0;
  std::vector<Form> forms_;
  std::optional<Turnover> turnover_;
  std::vector<Copies> copies_of_threads_;
  Nanos build_time_ = 0;
  Nanos steady_time_ = 0;
};

const bool kSnapshotRegistered = RegisterWorkload<Snapshot>({
    .name = "snapshot",
    .summary = "A V8 heap snapshot or a Java HPROF dump, with parts copied and replaced",
    .parameters = {FileParameter(), CopiesParameter(),
                   OptionSpec::Text(
                       "requests", "auto",
                       "For each thread; auto replaces the heap three times, and 0 only loads it"),
                   OptionSpec::Integer("request_size", 100, 1, 1000000,
                                       "The objects that a request copies"),
                   OptionSpec::Number("retained", 0.2, 0, 1,
                                      "The share of copies that replace their originals")},
    .scaling = Scaling::kCopyPerThread,
    .needs_file = true,
    .preload = Preload,
    .caveat = "a dump gives the objects, their sizes and their edges at one moment. Their "
              "lifetimes and mutations here are "
              "modelled, not recorded. Only the steady state is timed. Unless `copies` is set, a "
              "small dump is copied until "
              "about 32 MiB is live; each run's facts say how many times.",
});

}  // namespace
}  // namespace gclab::replay
