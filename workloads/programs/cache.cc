#include <vector>

#include "workloads/trees.h"

namespace gclab {
namespace {

class Cache final : public LaidOutWorkload<Cache> {
 public:
  explicit Cache(const WorkloadInput& input)
      : LaidOutWorkload(input), entries_(CountOf(input, "entries")), seed_(input.seed) {}

  size_t RequestsPerThread() const override { return 10 * entries_; }

  template <class Layout, class M>
  uint64_t Work(M& m, Worker& worker) {
    using Tree = Trees<NumberedNode, Layout>;
    const auto table = m.template NewVarray<Field<typename Tree::Node>>(entries_);
    for (size_t index = 0; index < entries_; ++index) {
      m.Store(table, index, Tree::BottomUp(m, kEntryDepth));
    }
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0, total = RequestsPerThread(); request < total; ++request) {
      worker.Serve([&] {
        sum += Tree::CountTemporary(m, kTemporaryDepth);
        const size_t index = random.Below(entries_);
        const auto fresh = Tree::BottomUp(m, kEntryDepth);
        Tree::Open(fresh.get())->i = static_cast<int32_t>(request);
        auto* evicted = (*table)[index].get();
        sum += static_cast<uint64_t>(Tree::Open(evicted)->i) + Tree::Count(evicted);
        m.Store(table, index, fresh);
      });
    }
    return sum;
  }

  uint64_t Answer() const {
    std::vector<uint64_t> stamps(entries_);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < RequestsPerThread(); ++request) {
      sum += NodesInTree(kTemporaryDepth) + NodesInTree(kEntryDepth) +
             std::exchange(stamps[random.Below(entries_)], request);
    }
    return sum;
  }

 private:
  static constexpr int kEntryDepth = 5;
  static constexpr int kTemporaryDepth = 7;

  size_t entries_;
  uint64_t seed_;
};

const bool kCacheRegistered = RegisterWorkload<Cache>({
    .name = "cache",
    .summary = "Each request builds a temporary tree, and replaces a random long-lived one",
    .parameters = {OptionSpec::Integer(
                       "entries", 50000, 1, 100000000,
                       "Trees of 2 KB that are live; there are ten requests to each"),
                   LayoutParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"entries", "5000"}},
    .tiny = {{"entries", "12"}},
});

}  // namespace
}  // namespace gclab
