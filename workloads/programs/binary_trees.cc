#include "workloads/trees.h"

namespace gclab {
namespace {

class BinaryTrees final : public LaidOutWorkload<BinaryTrees> {
 public:
  explicit BinaryTrees(const WorkloadInput& input)
      : LaidOutWorkload(input), depth_(static_cast<int>(input.parameters.Integer("depth"))) {}

  template <class Layout, class M>
  uint64_t Work(M& m, Worker& /*worker*/) {
    using Tree = Trees<PairNode, Layout>;
    uint64_t sum = Tree::CountTemporary(m, depth_ + 1);
    const auto kept = Tree::BottomUp(m, depth_);
    for (int depth = kShallowest; depth <= depth_; depth += 2) {
      for (uint64_t left = TreesOf(depth); left > 0; --left) sum += Tree::CountTemporary(m, depth);
    }
    return sum + Tree::Count(kept.get());
  }

  uint64_t Answer() const {
    uint64_t sum = NodesInTree(depth_ + 1) + NodesInTree(depth_);
    for (int depth = kShallowest; depth <= depth_; depth += 2) {
      sum += TreesOf(depth) * NodesInTree(depth);
    }
    return sum;
  }

 private:
  static constexpr int kShallowest = 4;

  uint64_t TreesOf(int depth) const { return uint64_t{1} << (depth_ - depth + kShallowest); }

  int depth_;
};

const bool kBinaryTreesRegistered = RegisterWorkload<BinaryTrees>({
    .name = "binary-trees",
    .summary = "The Benchmarks Game's program: trees of every depth die beside one that is kept",
    .parameters = {OptionSpec::Integer("depth", 18, 1, 30, "Of the kept tree"), LayoutParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"depth", "16"}},
    .tiny = {{"depth", "8"}},
});

}  // namespace
}  // namespace gclab
