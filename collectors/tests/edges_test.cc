// GCLAB_FULL_SIZE=1 runs these a hundred times larger, as scripts/torture does.

#include <gmock/gmock.h>
#include <pthread.h>

#include "collectors/tests/suite.h"

namespace gclab::test {
namespace {

size_t Scaled(size_t full) {
  return std::getenv("GCLAB_FULL_SIZE") != nullptr ? full : full / (kThreadSanitizer ? 1000 : 100);
}

void FillUntilItThrows(Mutator& m) {
  for (Local<Cell> list;;) list = m.New<Cell>(list, uint64_t{0});
}

struct Greedy : Bag {
  Greedy(Birth birth, Mutator& m) : Bag(birth, m) {
    const auto item = m.New<Cell>();
    {
      Edit edit(m, this);
      items.push_back(edit.Add(item));
    }
    m.Store(this, &Greedy::part, m.New<Cell>());
    FillUntilItThrows(m);
  }
  Field<Cell> part;
  static constexpr auto kShape = Fields(&Greedy::part);
};

struct Picky : Object {
  Picky(Birth birth, Initial<Cell> given) : Object(birth), part(given) { throw UsageError("no"); }
  Field<Cell> part;
  static constexpr auto kShape = Fields(&Picky::part);
};

}  // namespace

TEST_P(ReclaimingTest, EdgeRunningOutInAConstructorAFinaliserOrAHeldPmc) {
  Make({.budget_bytes = 4 * kMiB});
  Root<Pmc> pmc;
  Attached([&](Mutator& m) { EXPECT_THROW(m.New<Greedy>(), OutOfMemory); });
  Attached([&](Mutator& m) { EXPECT_THROW(m.New<Picky>(MakeList(m, 10)), UsageError); });
  Attached([&](Mutator& m) {
    pmc = Root(m, m.NewPmc(kPlainType));
    m.Share(pmc.get());
    EXPECT_THROW((Held(m, pmc), FillUntilItThrows(m)), OutOfMemory);
  });
  const Tracked::Hook greedy = [](Mutator& m, Tracked&) { FillUntilItThrows(m); };
  Root<Tracked> tracked;
  Attached([&](Mutator& m) { tracked = Root(m, m.New<Tracked>(&counts_, &greedy)); });
  EXPECT_TRUE(PmcLock(pmc.get()).free());
  // Twice, since the first thread's stack may still point to it.
  int thrown = 0;
  for (int turn = 0; turn < 2; ++turn) {
    Attached([&](Mutator& m) {
      try {
        tracked = {};
        m.Collect();
      } catch (const OutOfMemory&) {
        ++thrown;
      }
    });
  }
  EXPECT_EQ(thrown, 1);
  CollectDetached(2);
  EXPECT_EQ(counts_.finalised, 1);
  EXPECT_EQ(Count<Cell>(), 0U);
  Attached([&](Mutator& m) { EXPECT_EQ(SumList(MakeList(m, 50000).get()), SumBelow(50000)); });
}

TEST_P(CollectorTest, EdgeAThreadThatExitsLetsGoOfItsPmc) {
  Root<Pmc> pmc;
  std::thread([&] {
    heap().Attach("quitter", [&](Mutator& m) {
      pmc = Root(m, m.NewPmc(kPlainType));
      m.Share(pmc.get());
      const Held held(m, pmc);
      // ThreadSanitizer cannot follow a thread that ends this way.
      if (!kThreadSanitizer) pthread_exit(nullptr);
    });
  }).join();
  Attached([&](Mutator& m) {
    const Held held(m, pmc);
    m.Collect();
    EXPECT_EQ(heap().safepoints().attached(), 1U);
  });
}

TEST_P(ReclaimingTest, EdgeWalkingTheHeapWhileAnotherThreadCollects) {
  Make({.budget_bytes = 8 * kMiB});
  OnThreads(3, [&](Mutator& m, int index) {
    const auto kept = m.NewPmc(kPlainType);
    for (int turn = 0; turn < 100; ++turn) {
      m.New<Bag>();
      m.Collect();
      bool seen = index != 0;
      if (!seen) heap().ForEachObject(m, [&](Object* object) { seen |= object == kept.get(); });
      ASSERT_TRUE(seen);
    }
  });
}

TEST_P(ReclaimingTest, EdgeSharingAClearedEphemeronLeavesItNoUnsharedValue) {
  Root<Ephemeron> ephemeron;
  Attached([&](Mutator& m) {
    const auto key = m.New<Cell>();
    m.Share(key.get());
    ephemeron = Root(m, m.NewEphemeron(key, m.New<Cell>()));
  });
  Attached([&](Mutator& m) {
    m.Share(ephemeron.get());
    EXPECT_TRUE(ephemeron->value == nullptr || ephemeron->value->shared());
  });
}

TEST_P(ReclaimingTest, EdgeAHugeArrayAndALongList) {
  const size_t slots = Scaled(100000000);
  Make({});
  Attached([&](Mutator& m) {
    const auto array = m.NewVarray<Field<Cell>>(slots);
    for (size_t index = 0; index < slots; index += 1000)
      m.Store(array, index, m.New<Cell>(nullptr, uint64_t{index / 1000}));
    m.Store(array, slots - 1, MakeList(m, slots / 10));
    m.Collect();
    uint64_t sum = 0;
    for (const Field<Cell>& slot : array->elements()) sum += SumList(slot.get());
    EXPECT_EQ(sum, SumBelow(slots / 1000) + SumBelow(slots / 10));
  });
  CollectDetached();
  EXPECT_EQ(Count<Cell>(), 0U);
}

TEST_P(ReclaimingTest, EdgeManyFinalisersRootsAndEphemeronsInAChain) {
  const size_t count = Scaled(1000000);
  Make({});
  std::vector<Root<Ephemeron>> chain(count);
  Root<Tracked> first;
  Attached([&](Mutator& m) {
    // From the far end, which is the worst order for a fixed point.
    Local<Tracked> value = m.New<Tracked>(&counts_);
    for (Root<Ephemeron>& link : chain) {
      const auto key = m.New<Tracked>(&counts_);
      link = Root(m, m.NewEphemeron(key, value));
      value = key;
    }
    first = Root(m, value);
  });
  CollectDetached();
  EXPECT_EQ(counts_.finalised, 0);
  first = {};
  CollectDetached(2);
  EXPECT_EQ(counts_.finalised, count + 1);
  Attached([&](Mutator& /*m*/) { chain.clear(); });
}

TEST_P(ReclaimingTest, EdgeATenGiBHeap) {
  const size_t budget = Scaled(10 * kGiB);
  if (budget > UsableMemory() / 2) GTEST_SKIP() << "this machine has too little memory";
  Make({.budget_bytes = budget});
  Attached([&](Mutator& m) {
    // Half is live, and it is all replaced twice.
    constexpr size_t kWords = 250;
    const size_t live = budget / 2 / ((kWords + 2) * kGranule);
    const auto table = m.NewVarray<Field<Varray<uint64_t>>>(live);
    for (size_t made = 0; made < 3 * live; ++made) {
      const auto block = m.NewUnfilledVarray<uint64_t>(kWords);
      (*block)[kWords - 1] = made;
      m.Store(table, made % live, block);
    }
    uint64_t sum = 0;
    for (const auto& block : table->elements()) sum += (*block.get())[kWords - 1];
    EXPECT_EQ(sum, SumBelow(3 * live) - SumBelow(2 * live));
  });
  heap_.reset();
}

}  // namespace gclab::test
