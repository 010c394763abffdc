#include "collectors/tests/suite.h"

namespace gclab::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_P(ReclaimingTest, RunningOutIsAnErrorThatTheHeapSurvives) {
  Make({.budget_bytes = 2 * kMiB});
  Attached([](Mutator& m) {
    EXPECT_THAT([&] { MakeList(m, 1000000); },
                ThrowsMessage<OutOfMemory>(
                    AllOf(HasSubstr("budget is 2.0 MiB"), HasSubstr("MiB is live"))));
  });
  Attached([](Mutator& m) { EXPECT_EQ(SumList(MakeList(m, 30000).get()), SumBelow(30000)); });
}

TEST_P(ReclaimingTest, EveryThreadThatRunsOutIsTold) {
  Make({.budget_bytes = 2 * kMiB});
  OnThreads(4, [](Mutator& m, int /*index*/) { EXPECT_THROW(MakeList(m, 1000000), OutOfMemory); });
}

TEST_P(CollectorTest, AnAbsurdSizeIsRefused) {
  Attached([](Mutator& m) {
    EXPECT_THROW(m.NewVarray<uint64_t>(size_t{1} << 61), OutOfMemory);
    EXPECT_THROW((m.NewVarray<std::array<char, 60000>>(VarrayBase::kMaxCapacity)), OutOfMemory);
  });
}

struct Buffer : Object {
  Buffer(Birth birth, Mutator& m, size_t size) : Object(birth), bytes(size, OwnedBy(m, this)) {}
  std::vector<char, Owned<char>> bytes;
};

TEST_P(ReclaimingTest, OwnedMemoryStartsCollectionsAndCountsAgainstTheBudget) {
  Make({.budget_bytes = 4 * kMiB});
  Attached([&](Mutator& m) {
    for (int index = 0; index < 400; ++index) {
      m.New<Buffer>(100 * kKiB);
      ASSERT_LT(heap().budget().owned(), 4 * kMiB + 300 * kKiB);
    }
    RootedVector<Buffer> kept;
    const auto hoard = [&] {
      for (int index = 0; index < 60; ++index) kept.Push(m, m.New<Buffer>(100 * kKiB));
    };
    EXPECT_THROW(hoard(), OutOfMemory);
  });
  CollectDetached();
  EXPECT_EQ(heap().budget().owned(), 0U);
}

TEST_P(ReclaimingTest, AHeapWithoutABudgetGrowsAndShrinks) {
  Make({});
  Root<Varray<Field<Object>>> hoard;
  Attached([&](Mutator& m) {
    hoard = Root(m, m.NewVarray<Field<Object>>(100));
    for (size_t index = 0; index < 100; ++index)
      m.Store(hoard, index, m.NewUnfilledVarray<char>(kMiB));
  });
  EXPECT_GT(heap().budget().limit(), 100 * kMiB);
  hoard = {};
  CollectDetached();
  EXPECT_LT(heap().budget().limit(), 50 * kMiB);
}

TEST_P(CollectorTest, AThreadMayUseTwoHeapsUnlessTheRecordSaysNot) {
  heap();
  if (!capabilities().several_heaps) {
    EXPECT_THROW(Heap({.collector = GetParam()}), Unsupported);
    return;
  }
  Heap second({.collector = GetParam(), .budget_bytes = 2 * kMiB});
  Attached([&](Mutator& one) {
    const auto first_list = MakeList(one, 100);
    one.SafeRegion([&] {
      second.Attach("second", [](Mutator& other) {
        const auto list = MakeList(other, 200);
        Churn(other, 4 * kMiB);
        EXPECT_EQ(SumList(list.get()), SumBelow(200));
      });
    });
    one.Collect();
    EXPECT_EQ(SumList(first_list.get()), SumBelow(100));
  });
}

TEST(RefcountTest, FreesAtOnceAndLeaksCyclesOnlyIfAsked) {
  Counts counts;
  Heap heap({.collector = "refcount:cycles=off"});
  heap.Attach("main", [&](Mutator& m) {
    m.New<Tracked>(&counts);
    m.Poll();
    EXPECT_EQ(counts.destroyed, 1);
    {
      const auto loop = m.New<Tracked>(&counts);
      m.Store(loop, &Tracked::link, loop);
    }
    m.Collect();
    EXPECT_EQ(counts.finalised, 1);
  });
}

}  // namespace gclab::test
