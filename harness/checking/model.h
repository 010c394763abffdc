#pragma once

#include <atomic>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "harness/validation/isolation.h"
#include "heap/gclab.h"

namespace gclab {

// What a check can find, as the verdict of its process.
enum class Symptom : uint8_t { kLost, kMoved, kWeak, kFinaliser, kGarbageKept, kThrew };

// A graph of nodes in the heap, and a plain model of it. A node is a PMC whose flags hold its id.
// Its body holds a Link, which can move, for each edge. Whatever is read is compared with the
// model, and a difference ends the process. A node's model is guarded as the node is, by its PMC.
class Model {
 public:
  using Id = uint32_t;  // Zero is null.
  enum Ending : uint8_t { kNone, kFinalises, kResurrects };
  struct Link : Object {
    Field<Pmc> target;
    uint64_t stamp;
    static constexpr auto kShape = Fields(&Link::target);
  };

  // Ids go up to `last_id`. One process has one model.
  Model(Lifeline& lifeline, Id last_id);

  Local<Pmc> NewNode(Mutator& m, Id id, Ending ending, uint16_t shape);
  // The one node that every thread can reach, with an edge for each register.
  void MakeMailbox(Mutator& m);
  Local<Pmc> Mailbox(Mutator& m) const { return m.Hold(mailbox_); }
  void Rebuild(Mutator& m, const Local<Pmc>& node, uint16_t shape);
  // Edges are numbered modulo the node's size.
  void SetEdge(Mutator& m, const Local<Pmc>& node, size_t edge, const Local<Pmc>& target);
  void ShiftEdges(Mutator& m, const Local<Pmc>& node);
  std::pair<Local<Link>, Id> LinkAt(Mutator& m, const Local<Pmc>& node, size_t edge);
  std::pair<Local<Pmc>, Id> Follow(Mutator& m, const Local<Pmc>& node, size_t edge);

  void Expect(const Pmc* node, Id id, const char* where) const;
  void Expect(const Link* link, Id target, const char* where) const;
  // Walks the heap from the node, past those that are `seen`, and calls `visit` on each.
  void Audit(Mutator& m, const Local<Pmc>& node, std::set<Id>& seen,
             absl::FunctionRef<void(Id)> visit);
  // Until then, what is reachable has never been finalised or had its weak references cleared.
  bool any_resurrected() const { return resurrections_ != 0; }
  // The thread's finalisers may now run anywhere.
  void NoteDetaching(Mutator& m) { detached_ |= uint64_t{1} << m.id() % 64; }

  // These are for when the program's threads have ended.
  void StopResurrecting() { resurrecting_ = false; }
  Id mailbox_id() const { return static_cast<Id>(nodes_.size() - 1); }
  void AddReachable(Id id, std::set<Id>& reachable) const;
  // Each finaliser of a node that is not `spared` has run.
  void ExpectFinalised(const std::set<Id>& spared) const;
  void ExpectAllDestroyed() const;

  [[noreturn]] void Fail(Symptom symptom, const std::string& message) const;

 private:
  struct Node {
    const Pmc* address = nullptr;
    uint32_t hash = 0;
    uint32_t maker = 0;
    Ending ending = kNone;
    std::atomic<int> finalised = 0;
    std::vector<Id> edges;
  };
  template <class Element>
  struct Bag;

  static void Finalise(Mutator& m, Pmc& pmc);
  static constexpr PmcVtable kPlainNode = {"Node"};
  static constexpr PmcVtable kFinalisableNode = {"Node", Finalise};

  void ExpectIdentity(const Pmc* node, Id id, const char* where) const;
  Link* RawLink(Pmc* node, size_t edge) const;

  Lifeline& lifeline_;
  std::deque<Node> nodes_;
  Root<Pmc> mailbox_;
  std::atomic<int> resurrections_ = 0;
  std::atomic<bool> resurrecting_ = true;
  std::atomic<uint64_t> detached_ = 0;
  std::atomic<int> bags_alive_ = 0;
};

}  // namespace gclab
