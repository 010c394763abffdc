#include "workloads/trees.h"

namespace gclab {
namespace {

class LongList final : public StyledWorkload<LongList> {
 public:
  explicit LongList(const WorkloadInput& input) : length_(CountOf(input, "length")) {}

  template <class M>
  uint64_t Work(M& m, Worker& /*worker*/) {
    const uint64_t sum = KeepList(m);
    return sum + Churn(m);
  }

  uint64_t Answer() const {
    return kPasses * (length_ * (length_ - 1) / 2) +
           (kPasses + 1) * ChurnedTrees() * NodesInTree(kChurnDepth);
  }

 private:
  static constexpr uint64_t kPasses = 3;
  static constexpr int kChurnDepth = 4;

  struct Cell : Object {
    Field<Cell> next;
    uint64_t value;
    static constexpr auto kShape = Fields(&Cell::next);
  };

  // Three times the list's bytes.
  uint64_t ChurnedTrees() const { return 3 * length_ / NodesInTree(kChurnDepth); }

  template <class M>
  uint64_t Churn(M& m) const {
    uint64_t sum = 0;
    for (uint64_t left = ChurnedTrees(); left > 0; --left) {
      sum += Trees<PairNode>::CountTemporary(m, kChurnDepth);
    }
    return sum;
  }

  // The whole list is dropped when this returns.
  template <class M>
  [[gnu::noinline]] uint64_t KeepList(M& m) const {
    LocalIn<M, Cell> head;
    for (uint64_t value = 0; value < length_; ++value) {
      head = m.template New<Cell>(std::move(head), value);
    }
    uint64_t sum = 0;
    for (uint64_t pass = 0; pass < kPasses; ++pass) {
      sum += Churn(m);
      for (auto cell = head; cell; cell = m.Hold(cell->next)) {
        sum += cell->value;
        m.Poll();
      }
    }
    return sum;
  }

  uint64_t length_;
};

const bool kLongListRegistered = RegisterWorkload<LongList>({
    .name = "long-list",
    .summary = "One long list, kept through collections, then dropped at once",
    .parameters = {OptionSpec::Integer("length", 3000000, 1, 2000000000, "Nodes of 24 bytes")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"length", "1000000"}},
    .tiny = {{"length", "2000"}},
});

}  // namespace
}  // namespace gclab
