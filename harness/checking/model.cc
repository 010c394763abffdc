#include "harness/checking/model.h"

#include "absl/strings/str_format.h"
#include "harness/checking/program.h"

namespace gclab {
namespace {

using Links = Varray<Field<Model::Link>>;

// A finaliser has nothing else to go by.
Model* the_model = nullptr;

uint64_t StampFor(Model::Id target) { return target * 0x9e3779b97f4a7c15 + 1; }

Model::Id IdOf(const Pmc* node) {
  return node == nullptr ? 0 : static_cast<Model::Id>(node->flags());
}

}  // namespace

template <class Element>
struct Model::Bag : Object {
  Bag(Birth birth, Mutator& m, size_t size) : Object(birth), links(size, OwnedBy(m, this)) {
    ++the_model->bags_alive_;
  }
  ~Bag() {
    if (destroyed.exchange(true)) the_model->Fail(Symptom::kFinaliser, "a destructor ran twice");
    --the_model->bags_alive_;
  }
  void Scan(Scanner& scanner) { Trace(scanner, links); }

  std::vector<Element, Owned<Element>> links;
  std::atomic<bool> destroyed = false;
};

Model::Model(Lifeline& lifeline, Id last_id) : lifeline_(lifeline), nodes_(last_id + 2) {
  the_model = this;
}

void Model::Fail(Symptom symptom, const std::string& message) const {
  lifeline_.Conclude(static_cast<int>(symptom), {message});
}

Local<Pmc> Model::NewNode(Mutator& m, Id id, Ending ending, uint16_t shape) {
  auto node = m.NewPmc(ending == kNone ? kPlainNode : kFinalisableNode);
  node->flags() = id;
  Node& model = nodes_[id];
  model.address = node.get();
  model.hash = m.IdentityHash(node.get());
  model.maker = m.id();
  model.ending = ending;
  Rebuild(m, node, shape);
  return node;
}

void Model::MakeMailbox(Mutator& m) {
  const auto mailbox = NewNode(m, mailbox_id(), kNone, 0);
  m.Become(mailbox.get(), kPlainNode, m.NewVarray<Field<Link>>(kRegisters).get());
  nodes_.back().edges.assign(kRegisters, 0);
  m.Share(mailbox.get());
  mailbox_ = Root(m, mailbox);
}

void Model::Rebuild(Mutator& m, const Local<Pmc>& node, uint16_t shape) {
  // Now and then a large object.
  const size_t size = 1 + (shape % 61 == 1 ? shape % 1500 : shape % 3);
  const unsigned kind = m.heap().capabilities().finalisers ? shape / 3 % 8 : 0;
  const Local<Object> body = kind == 7   ? Local<Object>(m.New<Bag<Key<Link>>>(size))
                             : kind == 6 ? Local<Object>(m.New<Bag<Edge<Link>>>(size))
                                         : m.NewVarray<Field<Link>>(size);
  const Held held(m, node);
  m.Become(node.get(), node->vtable(), body.get());
  nodes_[IdOf(node.get())].edges.assign(size, 0);
}

void Model::SetEdge(Mutator& m, const Local<Pmc>& node, size_t edge, const Local<Pmc>& target) {
  const Id id = IdOf(target.get());
  const Local<Link> link = target ? m.New<Link>(target, StampFor(id)) : nullptr;
  const Held held(m, node);
  std::vector<Id>& edges = nodes_[IdOf(node.get())].edges;
  edge %= edges.size();
  Expect(RawLink(node.get(), edge), edges[edge], "an edge");
  edges[edge] = id;
  if (Is<Links>(node->body())) return m.Store(node->body<Links>(), edge, link);
  Edit edit(m, node->body());
  if (Is<Bag<Key<Link>>>(node->body())) {
    edit.Remove(std::exchange(node->body<Bag<Key<Link>>>()->links[edge], edit.AddBare(link)));
  } else {
    edit.Remove(std::exchange(node->body<Bag<Edge<Link>>>()->links[edge], edit.Add(link)));
  }
}

void Model::ShiftEdges(Mutator& m, const Local<Pmc>& node) {
  const Held held(m, node);
  if (!Is<Links>(node->body())) return;
  std::vector<Id>& edges = nodes_[IdOf(node.get())].edges;
  m.CopyElements(node->body<Links>(), 1 % edges.size(), node->body<Links>(), 0, edges.size() - 1);
  std::shift_right(edges.begin(), edges.end(), 1);
}

Model::Link* Model::RawLink(Pmc* node, size_t edge) const {
  Object* body = node->has_body() ? node->body() : nullptr;
  const size_t size = nodes_[IdOf(node)].edges.size();
  if (Is<Links>(body) && node->body<Links>()->size() == size)
    return (*node->body<Links>())[edge].get();
  if (Is<Bag<Key<Link>>>(body)) return node->body<Bag<Key<Link>>>()->links.at(edge).get();
  if (Is<Bag<Edge<Link>>>(body)) return node->body<Bag<Edge<Link>>>()->links.at(edge).get();
  Fail(Symptom::kLost, absl::StrFormat("the body of node %d is lost or corrupted", IdOf(node)));
}

std::pair<Local<Model::Link>, Model::Id> Model::LinkAt(Mutator& m, const Local<Pmc>& node,
                                                       size_t edge) {
  const Held held(m, node);
  const std::vector<Id>& edges = nodes_[IdOf(node.get())].edges;
  edge %= edges.size();
  Link* link = RawLink(node.get(), edge);
  Expect(link, edges[edge], "an edge");
  return {m.Hold(link), edges[edge]};
}

std::pair<Local<Pmc>, Model::Id> Model::Follow(Mutator& m, const Local<Pmc>& node, size_t edge) {
  const auto [link, id] = LinkAt(m, node, edge);
  if (!link) return {};
  Expect(link->target.get(), id, "an edge");
  if (m.IdentityHash(link->target.get()) != nodes_[id].hash) {
    Fail(Symptom::kLost, absl::StrFormat("the identity hash of node %d has changed", id));
  }
  return {m.Hold(link->target), id};
}

void Model::ExpectIdentity(const Pmc* node, Id id, const char* where) const {
  if (node == nullptr ? id != 0 : !IsPmc(node) || node->flags() != id) {
    Fail(Symptom::kLost,
         absl::StrFormat("%s should lead to node %d, which is lost or corrupted", where, id));
  }
  if (node != nodes_[id].address)
    Fail(Symptom::kMoved, absl::StrFormat("the PMC of node %d has moved", id));
}

void Model::Expect(const Pmc* node, Id id, const char* where) const {
  ExpectIdentity(node, id, where);
  if (nodes_[id].finalised != 0 && !any_resurrected()) {
    Fail(Symptom::kFinaliser,
         absl::StrFormat("node %d was finalised, but %s leads to it", id, where));
  }
}

void Model::Expect(const Link* link, Id target, const char* where) const {
  if (link == nullptr ? target != 0 : !Is<Link>(link) || link->stamp != StampFor(target)) {
    Fail(Symptom::kLost,
         absl::StrFormat("%s should hold the link to node %d, which is lost or corrupted", where,
                         target));
  }
  if (link != nullptr) ExpectIdentity(link->target.get(), target, where);
}

void Model::Audit(Mutator& m, const Local<Pmc>& node, std::set<Id>& seen,
                  absl::FunctionRef<void(Id)> visit) {
  const Id id = IdOf(node.get());
  if (id == 0 || !seen.insert(id).second) return;
  visit(id);
  std::vector<Id> edges;
  {
    const Held held(m, node);
    edges = nodes_[id].edges;
    for (size_t edge = 0; edge < edges.size(); ++edge)
      Expect(RawLink(node.get(), edge), edges[edge], "an edge");
  }
  for (size_t edge = 0; edge < edges.size(); ++edge) {
    if (edges[edge] != 0) Audit(m, Follow(m, node, edge).first, seen, visit);
  }
}

void Model::Finalise(Mutator& m, Pmc& pmc) {
  Model& model = *the_model;
  const Id id = IdOf(&pmc);
  if (id >= model.nodes_.size())
    model.Fail(Symptom::kLost, "a finaliser was given a corrupted node");
  model.ExpectIdentity(&pmc, id, "a finaliser");
  Node& node = model.nodes_[id];
  if (++node.finalised > 1) {
    model.Fail(Symptom::kFinaliser, absl::StrFormat("the finaliser of node %d ran twice", id));
  }
  if (!pmc.shared() && node.maker != m.id() && (model.detached_ >> node.maker % 64 & 1) == 0) {
    model.Fail(Symptom::kFinaliser,
               absl::StrFormat("node %d was finalised on a thread that does not own it", id));
  }
  const auto self = m.Hold(&pmc);
  model.LinkAt(m, self, id);
  if (node.ending != kResurrects || !model.resurrecting_) return;
  ++model.resurrections_;
  model.SetEdge(m, model.Mailbox(m), id, self);
}

void Model::AddReachable(Id id, std::set<Id>& reachable) const {
  if (id == 0 || !reachable.insert(id).second) return;
  for (const Id next : nodes_[id].edges) AddReachable(next, reachable);
}

void Model::ExpectFinalised(const std::set<Id>& spared) const {
  for (Id id = 1; id < nodes_.size(); ++id) {
    if (nodes_[id].ending != kNone && nodes_[id].finalised == 0 && !spared.contains(id)) {
      Fail(Symptom::kFinaliser, absl::StrFormat("the finaliser of node %d never ran", id));
    }
  }
}

void Model::ExpectAllDestroyed() const {
  if (bags_alive_ != 0)
    Fail(Symptom::kFinaliser, absl::StrFormat("%d destructors never ran", bags_alive_.load()));
}

}  // namespace gclab
