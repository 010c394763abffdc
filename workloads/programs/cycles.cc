#include <atomic>
#include <vector>

#include "workloads/workload.h"

namespace gclab {
namespace {

class Cycles final : public StyledWorkload<Cycles> {
 public:
  explicit Cycles(const WorkloadInput& input)
      : rings_(CountOf(input, "rings")), requests_(CountOf(input, "requests")), seed_(input.seed) {}

  size_t RequestsPerThread() const override { return requests_; }

  template <class M>
  uint64_t Work(M& m, Worker& worker) {
    const auto kept = m.template NewVarray<Field<Link>>(rings_);
    for (size_t index = 0; index < rings_; ++index) m.Store(kept, index, MakeRing(m, index));
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] {
        for (size_t young = 0; young < kYoungRings; ++young) {
          sum += SumRing(MakeRing(m, request + young).get());
        }
        const size_t index = random.Below(rings_);
        sum += SumRing((*kept)[index].get());
        m.Store(kept, index, MakeRing(m, request));
      });
    }
    return sum;
  }

  uint64_t Answer() const {
    const auto ring_sum = [](uint64_t serial) { return 2 * serial * LengthOf(serial); };
    std::vector<uint64_t> serials(rings_);
    for (size_t index = 0; index < rings_; ++index) serials[index] = index;
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      for (size_t young = 0; young < kYoungRings; ++young) sum += ring_sum(request + young);
      sum += ring_sum(std::exchange(serials[random.Below(rings_)], request));
    }
    return sum;
  }

  void AddFacts(Heap& /*heap*/, Facts& facts) override {
    facts["finalised"] = static_cast<double>(finalised_);
  }

 private:
  static constexpr size_t kYoungRings = 4;
  static constexpr uint64_t kRingsToAFinaliser = 64;

  struct Link : Object {
    uint64_t serial;
    Field<Link> next, previous;
    static constexpr auto kShape = Fields(&Link::next, &Link::previous);
  };

  struct FinalisedLink : Link {
    FinalisedLink(Birth birth, uint64_t number, std::atomic<uint64_t>* counter)
        : Link{Object(birth), number, nullptr, nullptr}, count(counter) {}
    void Finalise(Mutator& /*m*/) {
      if (next->previous.get() != this) throw HeapCorrupt("a finaliser found its ring broken");
      ++*count;
    }
    std::atomic<uint64_t>* count;
  };

  static uint64_t LengthOf(uint64_t serial) { return 2 + serial % 23; }

  template <class M>
  LocalIn<M, Link> MakeRing(M& m, uint64_t serial) {
    const auto join = [&m](const auto& before, const auto& after) {
      m.Store(before, &Link::next, after);
      m.Store(after, &Link::previous, before);
    };
    LocalIn<M, Link> head;
    if (serial % kRingsToAFinaliser == 0) {
      head = m.template New<FinalisedLink>(serial, &finalised_);
    } else {
      head = m.template New<Link>(serial);
    }
    // Whole at every step, as running out of memory may leave it to its finaliser.
    join(head, head);
    for (uint64_t made = 1; made < LengthOf(serial); ++made) {
      const auto link = m.template New<Link>(serial);
      join(head->previous.get(), link);
      join(link, head);
    }
    return head;
  }

  // Once round in each direction.
  static uint64_t SumRing(const Link* head) {
    uint64_t sum = 2 * head->serial;
    for (const Link* at = head->next.get(); at != head; at = at->next.get()) sum += at->serial;
    for (const Link* at = head->previous.get(); at != head; at = at->previous.get()) {
      sum += at->serial;
    }
    return sum;
  }

  size_t rings_;
  size_t requests_;
  uint64_t seed_;
  std::atomic<uint64_t> finalised_ = 0;
};

const bool kCyclesRegistered = RegisterWorkload<Cycles>({
    .name = "cycles",
    .summary = "Doubly linked rings that die young and old, some with finalisers",
    .parameters = {OptionSpec::Integer("rings", 50000, 1, 1000000000, "Kept at a time"),
                   OptionSpec::Integer("requests", 500000, 1, 2000000000, "For each thread")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"rings", "15000"}, {"requests", "100000"}},
    .tiny = {{"rings", "30"}, {"requests", "400"}},
});

}  // namespace
}  // namespace gclab
