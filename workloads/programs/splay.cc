#include <set>

#include "workloads/workload.h"

namespace gclab {
namespace {

// The shape of Octane's benchmark. Each change inserts a random key with a large payload, and
// removes the key before it. Splaying rewrites old nodes all the while.
class Splay final : public StyledWorkload<Splay> {
 public:
  explicit Splay(const WorkloadInput& input)
      : keys_(CountOf(input, "keys")),
        requests_(CountOf(input, "requests")),
        changes_(CountOf(input, "changes")),
        depth_(static_cast<int>(input.parameters.Integer("depth"))),
        seed_(input.seed) {}

  size_t RequestsPerThread() const override { return requests_; }

  template <class M>
  uint64_t Work(M& m, Worker& worker) {
    Random random(seed_);
    LocalIn<M, Node> root;
    for (size_t index = 0; index < keys_; ++index) Insert(m, root, random.Next());
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] {
        for (size_t change = 0; change < changes_; ++change) {
          Insert(m, root, random.Next());
          sum += RemoveBeforeRoot(m, root);
        }
      });
    }
    return sum;
  }

  uint64_t Answer() const {
    Random random(seed_);
    std::set<uint64_t> keys;
    for (size_t index = 0; index < keys_; ++index) keys.insert(random.Next());
    uint64_t sum = 0;
    for (size_t change = 0; change < requests_ * changes_; ++change) {
      auto removed = keys.insert(random.Next()).first;
      if (removed != keys.begin()) --removed;
      sum += static_cast<uint32_t>(*removed);
      keys.erase(removed);
    }
    return sum;
  }

 private:
  static constexpr size_t kLeafNumbers = 10;
  static constexpr size_t kLeafText = 48;

  struct Payload : Object {
    Field<Object> first, second;
    static constexpr auto kShape = Fields(&Payload::first, &Payload::second);
  };

  struct Node : Object {
    uint64_t key;
    Field<Payload> payload;
    Field<Node> left, right;
    static constexpr auto kShape = Fields(&Node::payload, &Node::left, &Node::right);
  };
  using Side = Field<Node> Node::*;

  template <class M>
  static LocalIn<M, Payload> MakePayload(M& m, int depth, uint64_t key) {
    if (depth > 0) {
      auto first = MakePayload(m, depth - 1, key);
      auto second = MakePayload(m, depth - 1, key);
      return m.template New<Payload>(std::move(first), std::move(second));
    }
    auto numbers = m.template NewUnfilledVarray<uint32_t>(kLeafNumbers);
    std::fill_n(numbers->data(), kLeafNumbers, static_cast<uint32_t>(key));
    auto text = m.template NewVarray<char>(kLeafText);
    return m.template New<Payload>(std::move(numbers), std::move(text));
  }

  uint32_t ReadPayload(const Payload* payload) const {
    for (int level = 0; level < depth_; ++level)
      payload = static_cast<Payload*>(payload->second.get());
    return (*static_cast<Varray<uint32_t>*>(payload->first.get()))[kLeafNumbers - 1];
  }

  // Sleator and Tarjan's top-down splay: the last node on the way to `key` becomes the root.
  template <class M>
  static void SplayTo(M& m, LocalIn<M, Node>& root, uint64_t key) {
    const auto sides = m.template New<Node>();
    auto last_smaller = sides;
    auto last_larger = sides;
    const auto descend = [&](Side near, Side far, LocalIn<M, Node>& tail) {
      auto child = m.Hold(root.get()->*near);
      if (!child) return false;
      if (child->key != key && (key < child->key) == (key < root->key)) {
        m.Store(root, near, child.get()->*far);
        m.Store(child, far, root);
        root = std::move(child);
        child = m.Hold(root.get()->*near);
        if (!child) return false;
      }
      m.Store(tail, near, root);
      tail = std::exchange(root, std::move(child));
      return true;
    };
    while (key != root->key &&
           (key < root->key ? descend(&Node::left, &Node::right, last_larger)
                            : descend(&Node::right, &Node::left, last_smaller))) {
    }
    m.Store(last_smaller, &Node::right, root->left);
    m.Store(last_larger, &Node::left, root->right);
    m.Store(root, &Node::left, sides->right);
    m.Store(root, &Node::right, sides->left);
  }

  // The generator never repeats a key. The new node becomes the root.
  template <class M>
  void Insert(M& m, LocalIn<M, Node>& root, uint64_t key) const {
    auto node = m.template New<Node>(key, MakePayload(m, depth_, key));
    if (root) {
      SplayTo(m, root, key);
      const Side near = key < root->key ? &Node::left : &Node::right;
      const Side far = key < root->key ? &Node::right : &Node::left;
      m.Store(node, near, root.get()->*near);
      m.Store(root, near, nullptr);
      m.Store(node, far, root);
    }
    root = std::move(node);
  }

  // Removes the root itself if it is the least. Returns what the payload held.
  template <class M>
  uint32_t RemoveBeforeRoot(M& m, LocalIn<M, Node>& root) const {
    auto removed = m.Hold(root->left);
    if (removed) {
      SplayTo(m, removed, root->key);
      m.Store(root, &Node::left, removed->left);
    } else {
      removed = std::exchange(root, m.Hold(root->right));
    }
    return ReadPayload(removed->payload.get());
  }

  size_t keys_;
  size_t requests_;
  size_t changes_;
  int depth_;
  uint64_t seed_;
};

const bool kSplayRegistered = RegisterWorkload<Splay>({
    .name = "splay",
    .summary = "A splay tree with large payloads, in the shape of Octane's benchmark",
    .parameters = {OptionSpec::Integer("keys", 8000, 1, 100000000, "In the tree"),
                   OptionSpec::Integer("requests", 1400, 1, 100000000, "For each thread"),
                   OptionSpec::Integer("changes", 80, 1, 1000000, "In each request"),
                   OptionSpec::Integer("depth", 5, 0, 20, "Of each payload")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"keys", "2000"}, {"requests", "500"}},
    .tiny = {{"keys", "40"}, {"requests", "10"}, {"changes", "20"}, {"depth", "2"}},
});

}  // namespace
}  // namespace gclab
