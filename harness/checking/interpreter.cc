#include "harness/checking/interpreter.h"

#include <algorithm>
#include <latch>
#include <thread>

#include "absl/strings/str_format.h"
#include "harness/checking/model.h"

namespace gclab {
namespace {

using Id = Model::Id;

// What a thread keeps outside its stack, and so leaves behind.
struct Belongings {
  struct Rooted {
    Root<Pmc> node;
    Id id = 0;
  };
  struct Weak {
    Root<Ephemeron> ephemeron;
    Id key = 0;
    Id value = 0;
  };

  std::array<Rooted, kRegisters> roots;
  std::array<Weak, 6> weak;
};

class ThreadRun {
 public:
  ThreadRun(Mutator& m, Model& model, Belongings& own) : m_(m), model_(model), own_(own) {}

  void Apply(const Step& step) {
    Register& a = registers_[step.a];
    Register& b = registers_[step.b];
    for (const Register* used : {&a, &b}) model_.Expect(used->first.get(), used->second, "a Local");
    Belongings::Rooted& root = own_.roots[step.b];
    Belongings::Weak& weak = own_.weak[step.operand % own_.weak.size()];
    switch (step.kind) {
      case Step::kNew:
      case Step::kNewFinalisable:
      case Step::kNewResurrecting:
        a = {model_.NewNode(m_, step.number, static_cast<Model::Ending>(step.kind), step.operand),
             step.number};
        return;
      case Step::kDrop:
        a = {};
        return;
      case Step::kRoot:
        root = {Root(m_, a.first), a.second};
        return;
      case Step::kTakeRoot:
        model_.Expect(root.node.get(), root.id, "a root count");
        a = {m_.Hold(root.node), root.id};
        return;
      case Step::kReadWeak:
        return ReadWeak(weak, step.b % 2 == 0, a);
      case Step::kPublish:
        return model_.SetEdge(m_, model_.Mailbox(m_), step.b, a.first);
      case Step::kFetch:
        a = model_.Follow(m_, model_.Mailbox(m_), step.b);
        return;
      case Step::kSafeRegion:
        return m_.SafeRegion(
            [&] { std::this_thread::sleep_for(std::chrono::microseconds(step.operand % 100)); });
      case Step::kChurn:
        return Churn(step.operand);
      case Step::kCollect:
        return m_.Collect();
      case Step::kAudit:
        return Audit();
      default:
        if (a.first) ApplyToNode(step, a, b, weak);
    }
  }

  void Audit() {
    std::set<Id> seen;
    const auto check_weak = [&](Id reachable) {
      for (const Belongings::Weak& weak : own_.weak) {
        if (weak.key != reachable) continue;
        const auto key = m_.KeyOf<Pmc>(weak.ephemeron);
        const auto value = m_.ValueOf<Pmc>(weak.ephemeron);
        if (!key && model_.any_resurrected()) continue;
        if (!key)
          model_.Fail(
              Symptom::kWeak,
              absl::StrFormat("a weak reference to node %d was cleared, but it is reachable",
                              reachable));
        model_.Expect(key.get(), weak.key, "a weak reference");
        model_.Expect(value.get(), weak.value, "an ephemeron's value");
      }
    };
    const auto audit = [&](Pmc* node, Id id, const char* where) {
      model_.Expect(node, id, where);
      model_.Audit(m_, m_.Hold(node), seen, check_weak);
    };
    for (const auto& [node, id] : registers_) audit(node.get(), id, "a Local");
    for (const auto& [node, id] : own_.roots) audit(node.get(), id, "a root count");
    audit(model_.Mailbox(m_).get(), model_.mailbox_id(), "a root count");
    CheckKeptLink();
  }

 private:
  using Register = std::pair<Local<Pmc>, Id>;

  void ApplyToNode(const Step& step, Register& a, Register& b, Belongings::Weak& weak) {
    switch (step.kind) {
      case Step::kLink:
        return model_.SetEdge(m_, a.first, step.operand, b.first);
      case Step::kFollow:
        if (Register next = model_.Follow(m_, a.first, step.operand); next.first)
          b = std::move(next);
        return;
      case Step::kRebuild:
        return model_.Rebuild(m_, a.first, step.operand);
      case Step::kShift:
        return model_.ShiftEdges(m_, a.first);
      case Step::kKeepLink:
        CheckKeptLink();
        kept_link_ = model_.LinkAt(m_, a.first, step.operand);
        if (kept_link_.first) kept_hash_ = m_.IdentityHash(kept_link_.first.get());
        return;
      case Step::kPinLink:
        return Pin(a.first, step);
      case Step::kWatch:
        weak = {Root(m_, m_.NewEphemeron(a.first, b.first)), a.second, b.second};
        return;
      default:
        m_.Share(a.first.get());
    }
  }

  void CheckKeptLink() {
    model_.Expect(kept_link_.first.get(), kept_link_.second, "a Local");
    if (kept_link_.first && m_.IdentityHash(kept_link_.first.get()) != kept_hash_) {
      model_.Fail(Symptom::kLost, "the identity hash of a link has changed");
    }
  }

  void Pin(const Local<Pmc>& node, const Step& step) {
    const auto [link, target] = model_.LinkAt(m_, node, step.operand);
    if (!link) return;
    std::optional<Pinned> pinned;
    const Root<Model::Link> rooted = step.b % 2 == 0 ? Root(m_, link) : Root<Model::Link>();
    if (!rooted) pinned.emplace(m_, link);
    const Held held(m_, node);
    const std::pair<const void*, const void*> before = {link.get(), node->body()};
    if (step.b < kRegisters / 2) m_.Collect();
    Churn(step.operand);
    model_.Expect(link.get(), target, "a pin");
    if (before.first != link.get()) model_.Fail(Symptom::kMoved, "a pinned object has moved");
    if (before.second != node->body())
      model_.Fail(Symptom::kMoved, "the body of a held PMC has moved");
  }

  // What is only weakly reachable may be gone. If it is read, it is alive again, and whole.
  void ReadWeak(const Belongings::Weak& weak, bool key, Register& into) {
    if (!weak.ephemeron) return;
    auto node = key ? m_.KeyOf<Pmc>(weak.ephemeron) : m_.ValueOf<Pmc>(weak.ephemeron);
    if (!node) return;
    into = {std::move(node), key ? weak.key : weak.value};
    model_.Expect(into.first.get(), into.second, "a weak reference");
  }

  // Overwrites whatever has been freed, in the sizes that nodes use.
  void Churn(uint16_t amount) {
    static constexpr PmcVtable kGarbage = {"Garbage"};
    for (unsigned made = 0; made < amount % 128U; ++made) {
      m_.New<Model::Link>(nullptr, ~uint64_t{0});
      m_.NewPmc(kGarbage);
      m_.NewVarray<uint64_t>(made % 16 == 15 ? amount % 3000 : made % 4);
    }
  }

  Mutator& m_;
  Model& model_;
  Belongings& own_;
  std::array<Register, kRegisters> registers_;
  std::pair<Local<Model::Link>, Id> kept_link_;
  uint32_t kept_hash_ = 0;
};

class ProgramRun {
 public:
  ProgramRun(const Program& program, Lifeline& lifeline)
      : program_(program),
        lifeline_(lifeline),
        model_(lifeline, program.steps.empty() ? 0 : program.steps.back().number),
        belongings_(program.threads) {}

  void Run() {
    heap_.emplace(program_.heap);
    OnThreads(1, [&](Mutator& m, unsigned /*index*/) {
      model_.MakeMailbox(m);
      model_.NoteDetaching(m);
    });
    OnThreads(program_.threads, [&](Mutator& m, unsigned index) {
      ThreadRun run(m, model_, belongings_[index]);
      for (const Step& step : program_.steps) {
        if (step.thread != index) continue;
        lifeline_.Beat(step.number);
        run.Apply(step);
      }
      run.Audit();
      model_.NoteDetaching(m);
    });
    model_.StopResurrecting();
    if (heap_->capabilities().collects) CheckWhatRemains();
    heap_.reset();
    model_.ExpectFinalised({});
    model_.ExpectAllDestroyed();
  }

 private:
  // Each has a new stack, with no stale word on it.
  void OnThreads(unsigned count, absl::FunctionRef<void(Mutator&, unsigned)> body) {
    std::latch started(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (unsigned index = 0; index < count; ++index) {
      threads.emplace_back([&, index] {
        started.arrive_and_wait();
        try {
          heap_->Attach("thread " + std::to_string(index), [&](Mutator& m) { body(m, index); });
        } catch (const std::exception& error) {
          model_.Fail(Symptom::kThrew, error.what());
        }
      });
    }
  }

  std::set<Id> Reachable(Mutator& m) const {
    std::set<Id> reachable;
    model_.AddReachable(model_.mailbox_id(), reachable);
    for (size_t before = 0;
         std::exchange(before, reachable.size()) != reachable.size() || before == 0;) {
      for (const Belongings& own : belongings_) {
        for (const auto& root : own.roots) model_.AddReachable(root.id, reachable);
        for (const auto& weak : own.weak) {
          if (reachable.contains(weak.key) && !m.Expired(weak.ephemeron))
            model_.AddReachable(weak.value, reachable);
        }
      }
    }
    return reachable;
  }

  // Empty if there is none.
  std::string DescribeGarbage(Mutator& m) {
    const std::set<Id> reachable = Reachable(m);
    std::string garbage;
    heap_->ForEachObject(m, [&](Object* object) {
      const uint64_t id = IsPmc(object) ? static_cast<Pmc*>(object)->flags() : 0;
      if (IsPmc(object) && !reachable.contains(static_cast<Id>(id))) {
        garbage = id == 0 ? "a PMC that nothing ever pointed to" : absl::StrFormat("node %d", id);
      }
    });
    if (!garbage.empty()) return garbage;
    model_.ExpectFinalised(reachable);
    for (Belongings& own : belongings_) {
      for (const auto& weak : own.weak) {
        if (weak.ephemeron && !reachable.contains(weak.key) && !m.Expired(weak.ephemeron)) {
          model_.Fail(Symptom::kWeak,
                      absl::StrFormat("node %d is gone, but a weak reference to it is not cleared",
                                      weak.key));
        }
      }
      ThreadRun(m, model_, own).Audit();
    }
    return "";
  }

  // Even a new stack has words, such as its own bounds, that may point just past an object. The
  // waiting threads keep the stacks that earlier collections used.
  void CollectOnAnotherStack(int earlier) {
    if (earlier == 0) return OnThreads(1, [](Mutator& m, unsigned /*index*/) { m.Collect(); });
    std::jthread([&] { CollectOnAnotherStack(earlier - 1); }).join();
  }

  void CheckWhatRemains() {
    // What a finaliser sees goes in the next collection, and what an ephemeron kept in the one
    // after.
    constexpr int kMaxCollections = 6;
    std::string garbage;
    for (int made = 1; made <= kMaxCollections; ++made) {
      lifeline_.Beat(0);
      CollectOnAnotherStack(made - 1);
      OnThreads(1, [&](Mutator& m, unsigned /*index*/) { garbage = DescribeGarbage(m); });
      if (garbage.empty()) return;
    }
    model_.Fail(
        Symptom::kGarbageKept,
        absl::StrFormat("%s is garbage, but outlived %d collections with no thread attached",
                        garbage, kMaxCollections));
  }

  const Program& program_;
  Lifeline& lifeline_;
  Model model_;
  std::vector<Belongings> belongings_;
  std::optional<Heap> heap_;
};

}  // namespace

void Interpret(const Program& program, Lifeline& lifeline) {
  try {
    ProgramRun(program, lifeline).Run();
  } catch (const std::exception& error) {
    lifeline.Conclude(static_cast<int>(Symptom::kThrew), {error.what()});
  }
}

}  // namespace gclab
