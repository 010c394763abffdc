// What `generational` does to adapt must never show in a program's results.

#include <latch>

#include "collectors/tests/suite.h"

namespace gclab::test {

class GenerationalTest : public CollectorTest {
 protected:
  uint64_t Counter(const std::string& name) { return heap().events().Copy().counters[name]; }

  static void Push(Mutator& m, const Local<Bag>& bag, uint64_t value) {
    const auto cell = m.New<Cell>(nullptr, value);
    Edit edit(m, bag);
    bag->items.push_back(edit.Add(cell));
  }
  static uint64_t Pop(Mutator& m, const Local<Bag>& bag) {
    const uint64_t value = bag->items.front()->value;
    Edit edit(m, bag);
    edit.Remove(bag->items.front());
    bag->items.pop_front();
    return value;
  }
};

TEST_P(GenerationalTest, NurseriesAreBypassedWhileAllSurvivesAndThenComeBack) {
  constexpr uint64_t kKept = 2000;
  Make({.budget_bytes = 3 * kMiB});
  OnThreads(2, [&](Mutator& m, int) {
    const auto kept = m.NewVarray<Field<Cell>>(kKept);
    // Once at least, since the other thread may have brought the bypass about alone.
    for (uint64_t made = 0; made == 0 || Counter("cycles_without_nurseries") == 0; ++made) {
      ASSERT_LT(made, 1000U);
      for (uint64_t index = 0; index < kKept; ++index) {
        const auto list = MakeList(m, 5);
        m.Share(list.get());
        m.Store(kept, index, m.New<Cell>(list, index));
      }
    }
    const auto tracked = m.New<Tracked>(&counts_);
    const auto weak = m.NewWeak(tracked);
    const Root<Cell> rooted(m, MakeList(m, 10));
    Churn(m, 100 * kMiB);
    // Into objects that were made with no barrier running.
    for (uint64_t index = 0; index < kKept; ++index) {
      const auto young = MakeList(m, 3);
      m.Store((*kept)[index], &Cell::other, young);
    }
    Churn(m, 8 * kMiB);
    for (uint64_t index = 0; index < kKept; ++index) {
      const Cell* cell = (*kept)[index].get();
      ASSERT_EQ(SumList(cell), index + SumBelow(5));
      ASSERT_EQ(SumList(static_cast<Cell*>(cell->other.get())), SumBelow(3));
    }
    EXPECT_EQ(m.KeyOf(weak).get(), tracked.get());
    EXPECT_EQ(SumList(rooted.get()), SumBelow(10));
  });
  const uint64_t bypassed = Counter("cycles_without_nurseries");
  Attached([](Mutator& m) { Churn(m, 16 * kMiB); });
  EXPECT_EQ(Counter("cycles_without_nurseries"), bypassed);
}

TEST_P(GenerationalTest, ABusyOldContainerKeepsItsYoungElements) {
  for (const bool verify : {false, true}) {
    Make({.budget_bytes = 4 * kMiB, .verify = verify});
    Attached([&](Mutator& m) {
      for (const uint64_t length : {3, 5000}) {
        const auto bag = m.New<Bag>();
        for (uint64_t value = 0; value < length; ++value) Push(m, bag, value);
        m.Collect();
        const auto turn = [&](uint64_t first, uint64_t end) {
          for (uint64_t value = first; value < end; ++value) {
            Push(m, bag, value + length);
            ASSERT_EQ(Pop(m, bag), value);
            Churn(m, 500);
          }
        };
        turn(0, 20000);
        // In the middle of a nursery's life.
        const auto guard = m.NewPmc(kPlainType, bag);
        const Held held(m, guard);
        m.Share(guard.get());
        turn(20000, 30000);
      }
    });
  }
}

TEST_P(GenerationalTest, VerifiedCollectionsDoNotMultiplyWithThreads) {
  constexpr int kThreads = 32;
  Make({.budget_bytes = 8 * kMiB, .verify = true});
  std::latch attached(kThreads);
  OnThreads(kThreads, [&](Mutator& m, int) {
    m.SafeRegion([&] { attached.arrive_and_wait(); });
    Churn(m, kMiB);
  });
  // Four heaps' worth was allocated.
  EXPECT_LE(Counter("minor_collections"), 16U);
}

INSTANTIATE_TEST_SUITE_P(Both, GenerationalTest,
                         testing::Values("generational", "generational:roots=precise"));

}  // namespace gclab::test
