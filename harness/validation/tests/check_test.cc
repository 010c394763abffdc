#include "harness/checking/check.h"

#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <set>

#include "heap/collector.h"
#include "heap/sanitizers.h"
#include "heap/tracing/weak_resolver.h"

namespace gclab {
namespace {

// A plain generational copying collector over malloc, with a fault that each test chooses.
class Breakable final : public Collector, private Liveness {
 public:
  Breakable(Heap& heap, const Options& options) : Collector(heap), fault_(options.Text("fault")) {
    set_barrier_bits(header::kOld);
  }

  void* Allocate(Thread& /*thread*/, const Allocation& wanted) override {
    const std::lock_guard lock(mutex_);
    return *objects_.insert(static_cast<Object*>(std::malloc(wanted.size))).first;
  }
  void Retire(Thread& /*thread*/) override {}
  void OnWrite(Thread& /*thread*/, const Write& write) override {
    const std::lock_guard lock(mutex_);
    if (write.holder != nullptr && fault_ != "barrier") remembered_.insert(write.holder);
  }
  void ForEachObject(StoppedWorld& /*world*/, absl::FunctionRef<void(Object*)> visit) override {
    for (Object* object : objects_) visit(object);
  }

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    minor_ = ++collections_ % 2 == 0 || fault_ == "leak";
    survivors_.clear();
    RootSet roots = fault_ == "root" ? world.ThreadRoots() : world.Roots();
    for (Object* object : roots.pinned) {
      if (Survivor(object) == nullptr) unscanned_.push_back(survivors_[object] = object);
    }
    if (minor_) unscanned_.insert(unscanned_.end(), remembered_.begin(), remembered_.end());
    for (Object** slot : roots.slots) Forward(slot);
    while (!unscanned_.empty()) {
      Object* object = unscanned_.back();
      unscanned_.pop_back();
      const bool updates = fault_ != "slot" || LayoutOf(object).contents != Layout::kCustom;
      ForEachSlot(object, LayoutOf(object), [&](Object** slot) {
        Object* copy = *slot;
        Forward(updates ? slot : &copy);
      });
    }
    SpecialList specials = heap().specials().TakeAll();
    if (fault_ == "finaliser") {
      for (const Special& special : specials) special.object->Clear(header::kFinalised);
    }
    specials = WeakResolver(heap(), *this, std::move(specials)).Resolve();
    heap().specials().Adopt(specials);
    for (Object* object : std::exchange(objects_, {})) {
      Object* survivor = Survivor(object);
      if (survivor != nullptr) (*objects_.insert(survivor).first)->Set(header::kOld);
      if (survivor != object) std::memset(static_cast<void*>(object), 0, kMinObjectBytes);
    }
    remembered_.clear();
    return 0;
  }

 private:
  void Forward(Object** slot) {
    if (*slot == nullptr) return;
    Object* survivor = Survivor(*slot);
    *slot = survivor != nullptr ? survivor : unscanned_.emplace_back(Keep(*slot));
  }
  Object* Survivor(Object* object) override {
    if (survivors_.contains(object)) return survivors_[object];
    return minor_ && object->Has(header::kOld) ? object : nullptr;
  }
  Object* Keep(Object* object) override {
    const bool wrongly = fault_ == "pmc" && IsPmc(object) && !object->Has(header::kSpecial);
    if ((MobilityOf(LayoutOf(object)) == kImmobile && !wrongly) || object->Has(header::kPinned)) {
      return survivors_[object] = object;
    }
    auto* copy = static_cast<Object*>(std::malloc(SizeOf(object)));
    CopyDown(copy, object, SizeOf(object));
    return survivors_[object] = survivors_[copy] = copy;
  }

  std::string fault_;
  std::mutex mutex_;
  std::set<Object*> objects_;
  std::set<Object*> remembered_;
  std::map<Object*, Object*> survivors_;
  std::vector<Object*> unscanned_;
  int collections_ = 0;
  bool minor_ = false;
};

const bool kBreakableRegistered = RegisterCollector<Breakable>({
    .name = "breakable",
    .summary = "Fails on purpose",
    .capabilities = {.moves = true},
    .options = {OptionSpec::Choice(
        "fault", {"none", "barrier", "root", "slot", "pmc", "finaliser", "leak"}, "")},
});

TEST(CheckTest, FindsAndShrinksEachFaultWithoutTheVerifier) {
  if (kAddressSanitizer || kThreadSanitizer) GTEST_SKIP();
  const std::map<std::string, std::vector<std::string>> symptoms = {
      {"barrier", {"lost", "crash", "finaliser"}},
      {"root", {"lost", "crash"}},
      {"slot", {"lost"}},
      {"pmc", {"moved"}},
      {"finaliser", {"finaliser"}},
      {"leak", {"garbage-kept"}}};
  for (const auto& [fault, expected] : symptoms) {
    SCOPED_TRACE(fault);
    std::optional<CheckFailure> failure;
    uint64_t seed = 0;
    while (!failure && ++seed < 100) {
      const Program program = Program::Generate("breakable:fault=" + fault, seed, 1);
      if (!program.heap.verify && program.heap.stress == 0) failure = Check(program);
    }
    ASSERT_TRUE(failure);
    const CheckFailure shrunk = Minimise(*failure, seed);
    EXPECT_THAT(expected, testing::Contains(shrunk.symptom)) << shrunk.message;
    EXPECT_LE(shrunk.program.steps.size(), 12U);
    EXPECT_TRUE(Check(shrunk.program));
  }
}

TEST(CheckTest, EveryCollectorPassesAFewSeeds) {
  for (const std::string& name : Collectors().Names()) {
    if (kThreadSanitizer && name == "boehm") continue;
    const std::vector<RootStyle>& styles = Collectors().Find(name).capabilities.root_styles;
    for (uint64_t seed = 1; seed <= 30; ++seed) {
      const std::string roots =
          styles.size() == 1 ? "" : std::string(":roots=") + NameOf(styles[seed % 2]);
      const auto failure = Check(Program::Generate(name + roots, seed, 0));
      ASSERT_FALSE(failure) << name << roots << ", seed " << seed << ": " << failure->message;
    }
  }
}

}  // namespace
}  // namespace gclab
