#pragma once

#include <cstdint>
#include <utility>

#include "workloads/layouts.h"

namespace gclab {

template <class Layout>
struct PairNode : Object {
  Field<typename Layout::template Handle<PairNode>> left, right;
  static constexpr auto kShape = Fields(&PairNode::left, &PairNode::right);
};

template <class Layout>
struct NumberedNode : Object {
  Field<typename Layout::template Handle<NumberedNode>> left, right;
  int32_t i, j;
  static constexpr auto kShape = Fields(&NumberedNode::left, &NumberedNode::right);
};

constexpr uint64_t NodesInTree(int depth) { return (uint64_t{2} << depth) - 1; }

// Complete binary trees of either node, in either layout.
template <template <class> class NodeIn, class Layout = ShapedLayout>
struct Trees {
  using Body = NodeIn<Layout>;
  using Node = typename Layout::template Handle<Body>;

  static Body* Open(Node* node) { return Layout::template Open<Body>(node); }

  template <class M>
  [[gnu::always_inline]] static LocalIn<M, Node> Leaf(M& m) {
    return Layout::Wrap(m, m.template New<Body>());
  }

  // Children before their parent.
  template <class M>
  static LocalIn<M, Node> BottomUp(M& m, int depth) {
    if (depth == 0) return Leaf(m);
    auto left = BottomUp(m, depth - 1);
    auto right = BottomUp(m, depth - 1);
    return Layout::Wrap(m, m.template New<Body>(std::move(left), std::move(right)));
  }

  // Each parent before its children, which are stored into it.
  template <class M>
  [[gnu::noinline]] static LocalIn<M, Node> TopDown(M& m, int depth) {
    auto root = Leaf(m);
    Populate(m, root, depth);
    return root;
  }

  static uint64_t Count(Node* node) {
    const Body* body = Open(node);
    return body->left ? 1 + Count(body->left.get()) + Count(body->right.get()) : 1;
  }

  // Not inlined, so that no pointer to the tree is left in the caller's frame.
  template <class M>
  [[gnu::noinline]] static uint64_t CountTemporary(M& m, int depth) {
    return Count(BottomUp(m, depth).get());
  }

 private:
  template <class M>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value, a bare pointer is a register.
  static void Populate(M& m, LocalIn<M, Node> node, int depth) {
    if (depth == 0) return;
    auto left = Leaf(m);
    m.Store(Open(node.get()), &Body::left, left);
    auto right = Leaf(m);
    m.Store(Open(node.get()), &Body::right, right);
    Populate(m, std::move(left), depth - 1);
    Populate(m, std::move(right), depth - 1);
  }
};

}  // namespace gclab
