#include "collectors/tests/suite.h"

namespace gclab::test {

TEST_P(ReclaimingTest, AWeakReferenceFollowsItsTargetUntilItDies) {
  RootedVector<Cell> strong;
  Root<Ephemeron> weak;
  Attached([&](Mutator& m) {
    Churn(m, 5000);
    const auto target = m.New<Cell>(nullptr, uint64_t{7});
    strong.Push(m, target);
    weak = Root(m, m.NewWeak(target));
  });
  CollectDetached();
  Attached([&](Mutator& m) {
    EXPECT_EQ(m.KeyOf<Cell>(weak).get(), strong[0]);
    strong.Truncate(m, 0);
  });
  CollectDetached();
  Attached([&](Mutator& m) { EXPECT_FALSE(m.KeyOf(weak)); });
}

TEST_P(ReclaimingTest, EphemeronChainsLiveAndDieWithTheirFirstKey) {
  constexpr uint64_t kLinks = 3000;
  Root<WeakTable> table;
  Root<Cell> first;
  Attached([&](Mutator& m) {
    const auto map = m.New<WeakTable>();
    Local<Cell> next;
    for (uint64_t link = 0; link < kLinks; ++link) {
      const auto key = m.New<Cell>(nullptr, link);
      WeakTable::Put(m, map, key, m.New<Cell>(next, uint64_t{0}, key));
      next = key;
    }
    table = Root(m, map);
    first = Root(m, next);
  });
  CollectDetached();
  Attached([&](Mutator& m) {
    uint64_t sum = 0;
    for (Cell* key = first.get(); key != nullptr;) {
      sum += key->value;
      key = static_cast<Cell*>(WeakTable::Get(m, table.get(), key).get())->next.get();
    }
    EXPECT_EQ(sum, SumBelow(kLinks));
    EXPECT_TRUE(WeakTable::Remove(m, table.get(), first.get()));
    EXPECT_FALSE(WeakTable::Get(m, table.get(), first.get()));
  });
  CollectDetached();
  EXPECT_EQ(Count<Cell>(), 1U);
}

TEST_P(ReclaimingTest, FinalisersRunOnceInCyclesWithTheirObjectsIntact) {
  const Tracked::Hook check = [](Mutator& m, Tracked& self) {
    Churn(m, 1000);
    auto* cell = static_cast<Cell*>(self.link.get());
    EXPECT_EQ(cell->value, 9U);
    EXPECT_TRUE(Is<Tracked>(cell->other.get()));
  };
  Attached([&](Mutator& m) {
    const auto one = m.New<Tracked>(&counts_, &check);
    const auto other = m.New<Tracked>(&counts_, &check);
    m.Store(one, &Tracked::link, m.New<Cell>(nullptr, uint64_t{9}, other));
    m.Store(other, &Tracked::link, m.New<Cell>(nullptr, uint64_t{9}, one));
  });
  CollectDetached();
  EXPECT_EQ(counts_.finalised, 2);
  CollectDetached(2);
  EXPECT_EQ(counts_.finalised, 2);
  EXPECT_EQ(counts_.destroyed, 2);
}

TEST_P(ReclaimingTest, WeakReferencesAreClearedBeforeAFinaliserResurrects) {
  Root<Ephemeron> weak;
  Root<Tracked> resurrected;
  const Tracked::Hook resurrect = [&](Mutator& m, Tracked& self) {
    EXPECT_FALSE(m.KeyOf(weak));
    resurrected = Root(m, &self);
  };
  Attached([&](Mutator& m) {
    const auto object = m.New<Tracked>(&counts_, &resurrect);
    m.Store(object, &Tracked::link, MakeList(m, 10));
    weak = Root(m, m.NewWeak(object));
  });
  CollectDetached(3);
  ASSERT_TRUE(resurrected);
  EXPECT_EQ(SumList(static_cast<Cell*>(resurrected->link.get())), SumBelow(10));
  EXPECT_EQ(counts_.destroyed, 0);
  resurrected = {};
  CollectDetached();
  EXPECT_EQ(counts_.finalised, 1);
  EXPECT_EQ(counts_.destroyed, 1);
}

TEST_P(ReclaimingTest, FinalisersRunOnTheirOwnThreadWhileItHoldsNoPmc) {
  std::thread::id owner;
  bool holding = false;
  const Tracked::Hook check = [&](Mutator& /*m*/, Tracked& /*self*/) {
    EXPECT_EQ(std::this_thread::get_id(), owner);
    EXPECT_FALSE(holding);
  };
  Attached([&](Mutator& m) {
    owner = std::this_thread::get_id();
    {
      const Held held(m, m.NewPmc(kPlainType));
      holding = true;
      for (int index = 0; index < 100; ++index) m.New<Tracked>(&counts_, &check);
      m.SafeRegion([&] { CollectDetached(); });
      m.Collect();
      holding = false;
    }
    m.Poll();
    EXPECT_GT(counts_.finalised, 90);
    m.SafeRegion([&] { CollectDetached(); });
    m.Poll();
    // A stale word may keep a few, which the heap's end then finalises on another thread.
    heap().ForEachObject(m, [](Object* object) {
      if (Is<Tracked>(object)) static_cast<Tracked*>(object)->hook = nullptr;
    });
  });
}

TEST_P(ReclaimingTest, AFinaliserThatThrowsLosesNoOther) {
  const Tracked::Hook fail = [](Mutator& /*m*/, Tracked& /*self*/) {
    throw std::runtime_error("finaliser");
  };
  RootedVector<Tracked> all;
  Attached([&](Mutator& m) {
    for (int index = 0; index < 3; ++index) all.Push(m, m.New<Tracked>(&counts_, &fail));
  });
  CollectDetached();
  Attached([&](Mutator& m) {
    all.Truncate(m, 0);
    for (int index = 0; index < 3; ++index) EXPECT_THROW(m.Collect(), std::runtime_error);
  });
  EXPECT_EQ(counts_.finalised, 3);
}

TEST_P(CollectorTest, DestroyingTheHeapRunsWhatIsOutstanding) {
  static std::atomic<int> hooks;
  static constexpr PmcVtable kHooked = {"Hooked", [](Mutator& /*m*/, Pmc& /*pmc*/) { ++hooks; }};
  hooks = 0;
  Root<Tracked> outlives_the_heap;
  Attached([&](Mutator& m) {
    outlives_the_heap = Root(m, m.New<Tracked>(&counts_));
    for (int index = 0; index < 9; ++index) m.New<Tracked>(&counts_);
    m.NewPmc(kHooked);
    m.Become(m.NewPmc(kPlainType).get(), kHooked, uint64_t{0});
  });
  heap_.reset();
  EXPECT_EQ(counts_.finalised, 10);
  EXPECT_EQ(counts_.destroyed, 10);
  EXPECT_EQ(hooks, 2);
}

}  // namespace gclab::test
