#include "workloads/trees.h"

namespace gclab {
namespace {

class GcBench final : public LaidOutWorkload<GcBench> {
 public:
  explicit GcBench(const WorkloadInput& input)
      : LaidOutWorkload(input),
        rounds_(CountOf(input, "rounds")),
        depth_(static_cast<int>(input.parameters.Integer("depth"))) {}

  template <class Layout, class M>
  uint64_t Work(M& m, Worker& /*worker*/) {
    using Tree = Trees<NumberedNode, Layout>;
    constexpr size_t kArrayLength = 500000;
    uint64_t sum = Tree::CountTemporary(m, depth_ + 2);
    const auto kept = Tree::TopDown(m, depth_);
    const auto array = m.template NewUnfilledVarray<double>(kArrayLength);
    for (size_t index = 0; index < kArrayLength / 2; ++index) {
      (*array)[index] = 1.0 / static_cast<double>(index + 1);
    }
    for (size_t round = 0; round < rounds_; ++round) {
      for (int depth = kShallowest; depth <= depth_; depth += 2) {
        for (uint64_t left = TreesOf(depth); left > 0; --left) {
          sum += Tree::Count(Tree::TopDown(m, depth).get());
        }
        for (uint64_t left = TreesOf(depth); left > 0; --left)
          sum += Tree::CountTemporary(m, depth);
      }
    }
    return sum + Tree::Count(kept.get()) + ((*array)[999] == 1.0 / 1000 ? 1 : 0);
  }

  uint64_t Answer() const {
    uint64_t sum = NodesInTree(depth_ + 2) + NodesInTree(depth_) + 1;
    for (int depth = kShallowest; depth <= depth_; depth += 2) {
      sum += rounds_ * 2 * TreesOf(depth) * NodesInTree(depth);
    }
    return sum;
  }

 private:
  static constexpr int kShallowest = 4;

  uint64_t TreesOf(int depth) const { return 2 * NodesInTree(depth_ + 2) / NodesInTree(depth); }

  size_t rounds_;
  int depth_;
};

const bool kGcBenchRegistered = RegisterWorkload<GcBench>({
    .name = "gcbench",
    .summary = "Ellis, Kovac and Boehm's GCBench: trees built top down and bottom up",
    .parameters = {OptionSpec::Integer("rounds", 4, 1, 1000000, "Times through the tree depths"),
                   OptionSpec::Integer("depth", 16, 4, 28, "Of the kept tree"), LayoutParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"rounds", "1"}},
    .tiny = {{"rounds", "1"}, {"depth", "6"}},
});

}  // namespace
}  // namespace gclab
