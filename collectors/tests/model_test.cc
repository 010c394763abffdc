// Random programs, run on the heap and on a plain model of it.

#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "collectors/tests/suite.h"

namespace gclab::test {
namespace {

// Nodes are PMCs, named by their flags. A body is a varray of edges, or a Bag.
struct EdgeBag : Object {
  EdgeBag(Birth birth, Mutator& m, size_t size) : Object(birth), edges(size, OwnedBy(m, this)) {}
  void Scan(Scanner& scanner) { Trace(scanner, edges); }
  std::vector<Edge<Pmc>, Owned<Edge<Pmc>>> edges;
};

class RandomProgram {
 public:
  static constexpr size_t kRoots = 12;

  RandomProgram(Mutator& m, uint64_t seed)
      : m_(m), random_(seed), roots_(m.NewVarray<Field<Pmc>>(kRoots)) {}

  void Step() {
    const size_t here = Below(kRoots);
    const size_t there = Below(kRoots);
    const auto node = m_.Hold((*roots_)[here]);
    switch (node ? Below(10) : 0) {
      case 0:
      case 1:
        return SetRoot(here, NewNode());
      case 2:
      case 3:
      case 4:
        return Link(node, m_.Hold((*roots_)[there]));
      case 5:
        return SetRoot(there, Follow(node, Below(edges_[node->flags()].size())));
      case 6:
        return Rebuild(node);
      case 7:
        return Watch(node, m_.Hold((*roots_)[there]));
      case 8:
        return ReadWatcher(there);
      default:
        if (Below(20) == 0) m_.Share(node.get());
    }
  }

  // Walks the heap beside the model. Returns the roots, and how many nodes they reach.
  std::pair<Root<Object>, size_t> Check() {
    std::set<uint64_t> seen;
    RootedVector<Pmc> unvisited;
    const auto reach = [&](const Local<Pmc>& node, uint64_t expected) {
      ASSERT_EQ(IdOf(node), expected);
      if (node && seen.insert(expected).second) unvisited.Push(m_, node);
    };
    for (size_t index = 0; index < kRoots; ++index)
      reach(m_.Hold((*roots_)[index]), root_ids_[index]);
    while (unvisited.size() != 0) {
      const auto node = m_.Hold(unvisited[unvisited.size() - 1]);
      unvisited.Truncate(m_, unvisited.size() - 1);
      const std::vector<uint64_t>& edges = edges_[node->flags()];
      for (size_t index = 0; index < edges.size(); ++index)
        reach(Follow(node, index), edges[index]);
    }
    for (const Watcher& watcher : watchers_) {
      if (!seen.contains(watcher.key)) continue;
      EXPECT_EQ(IdOf(m_.KeyOf<Pmc>(watcher.ephemeron)), watcher.key);
      EXPECT_EQ(IdOf(m_.ValueOf<Pmc>(watcher.ephemeron)), watcher.value);
    }
    return {Root<Object>(m_, roots_), seen.size()};
  }

 private:
  using Edges = Varray<Field<Pmc>>;
  struct Watcher {
    Root<Ephemeron> ephemeron;
    uint64_t key = 0;
    uint64_t value = 0;
  };

  size_t Below(size_t bound) { return random_() % bound; }
  static uint64_t IdOf(const Local<Pmc>& node) { return node ? node->flags() : 0; }

  void SetRoot(size_t index, const Local<Pmc>& node) {
    m_.Store(roots_, index, node);
    root_ids_[index] = IdOf(node);
  }

  Local<Pmc> NewNode() {
    auto node = m_.NewPmc(kPlainType);
    node->flags() = edges_.size() + 1;
    Rebuild(node);
    return node;
  }

  void Rebuild(const Local<Pmc>& node) {
    const size_t size = 1 + (Below(50) == 0 ? Below(1500) : Below(3));
    const Local<Object> body =
        Below(4) == 0 ? Local<Object>(m_.New<EdgeBag>(size)) : m_.NewVarray<Field<Pmc>>(size);
    const Held held(m_, node);
    m_.Become(node.get(), kPlainType, body.get());
    edges_[node->flags()].assign(size, 0);
  }

  Local<Pmc> Follow(const Local<Pmc>& node, size_t index) {
    const Held held(m_, node);
    return Is<EdgeBag>(node->body()) ? m_.Hold(node->body<EdgeBag>()->edges[index])
                                     : m_.Hold((*node->body<Edges>())[index]);
  }

  void Link(const Local<Pmc>& node, const Local<Pmc>& target) {
    const size_t index = Below(edges_[node->flags()].size());
    edges_[node->flags()][index] = IdOf(target);
    const Held held(m_, node);
    if (!Is<EdgeBag>(node->body())) return m_.Store(node->body<Edges>(), index, target);
    Edit edit(m_, node->body());
    edit.Remove(std::exchange(node->body<EdgeBag>()->edges[index], edit.Add(target)));
  }

  void Watch(const Local<Pmc>& key, const Local<Pmc>& value) {
    watchers_[Below(watchers_.size())] = {Root(m_, m_.NewEphemeron(key, value)), IdOf(key),
                                          IdOf(value)};
  }

  // What is only weakly reachable may be gone; but if it is read, it is alive again, and whole.
  void ReadWatcher(size_t root) {
    const Watcher& watcher = watchers_[Below(watchers_.size())];
    if (!watcher.ephemeron) return;
    const bool key = Below(2) == 0;
    const auto node = key ? m_.KeyOf<Pmc>(watcher.ephemeron) : m_.ValueOf<Pmc>(watcher.ephemeron);
    if (!node) return;
    EXPECT_EQ(IdOf(node), key ? watcher.key : watcher.value);
    SetRoot(root, node);
  }

  Mutator& m_;
  std::mt19937_64 random_;
  Local<Edges> roots_;
  std::array<uint64_t, kRoots> root_ids_{};
  std::map<uint64_t, std::vector<uint64_t>> edges_;
  std::array<Watcher, 16> watchers_;
};

}  // namespace

// GCLAB_SEEDS=1000 tries more.
TEST_P(ReclaimingTest, RandomProgramsMatchTheModel) {
  const char* wanted = std::getenv("GCLAB_SEEDS");
  for (uint64_t seed = 1; seed <= (wanted != nullptr ? std::stoull(wanted) : 6) && !HasFailure();
       ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const int threads = 1 + static_cast<int>(seed % 3);
    Make({.budget_bytes = 3 * kMiB,
          .verify = seed % 2 == 0,
          .stress = seed % 5 == 0 ? 0 : 20 + seed * 37 % 200});
    std::vector<std::pair<Root<Object>, size_t>> ends(static_cast<size_t>(threads));
    OnThreads(threads, [&](Mutator& m, int index) {
      RandomProgram program(m, seed * 100 + static_cast<uint64_t>(index));
      for (int round = 0; round < 10; ++round) {
        for (int step = 0; step < 300; ++step) program.Step();
        ends[static_cast<size_t>(index)] = program.Check();
      }
    });
    CollectDetached(2);
    size_t expected = 0;
    for (const auto& end : ends) expected += end.second;
    size_t found = 0;
    Attached([&](Mutator& m) {
      heap().ForEachObject(m, [&](Object* object) { found += IsPmc(object) ? 1 : 0; });
    });
    EXPECT_EQ(found, expected);
  }
}

}  // namespace gclab::test
