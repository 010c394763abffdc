#include <iostream>

#include "heap/gclab.h"

struct Node : gclab::Object {
  gclab::Field<Node> left, right;
  static constexpr auto kShape = gclab::Fields(&Node::left, &Node::right);
};

gclab::Local<Node> Build(gclab::Mutator& m, int depth) {
  return depth == 0 ? m.New<Node>() : m.New<Node>(Build(m, depth - 1), Build(m, depth - 1));
}

int Count(const Node* node) {
  return node == nullptr ? 0 : 1 + Count(node->left.get()) + Count(node->right.get());
}

int main() {
  gclab::Heap heap({.collector = "compacting", .budget_bytes = 64 * gclab::kMiB});
  heap.Attach("main", [](gclab::Mutator& m) { std::cout << Count(Build(m, 10).get()) << '\n'; });
}
