#include <latch>

#include "collectors/tests/suite.h"

namespace gclab::test {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_P(CollectorTest, ASharedPmcExcludesOtherThreadsAndSharesWhatItIsGiven) {
  constexpr int kThreads = 4;
  constexpr uint64_t kTurns = 1500;
  Make({.budget_bytes = 8 * kMiB, .verify = true, .stress = 401});
  Root<Pmc> counter;
  Attached([&](Mutator& m) {
    counter = Root(m, m.NewPmc(kPlainType, m.New<Cell>()));
    EXPECT_EQ(counter->sync_data(), 0U);
    m.Share(counter.get());
    EXPECT_NE(counter->sync_data(), 0U);
  });
  OnThreads(kThreads, [&](Mutator& m, int /*index*/) {
    for (uint64_t turn = 0; turn < kTurns; ++turn) {
      const Held outer(m, counter);
      const Held again(m, counter);
      const auto next = m.New<Cell>(MakeList(m, 3), again->body<Cell>()->value + 1);
      m.Become(again.get(), kPlainType, next.get());
      ASSERT_TRUE(next->next->shared());
    }
  });
  EXPECT_EQ(counter->body<Cell>()->value, kThreads * kTurns);
}

TEST_P(CollectorTest, APmcThatIsSharedWhileHeldIsLocked) {
  Attached([](Mutator& m) {
    const auto pmc = m.NewPmc(kPlainType);
    {
      const Held outer(m, pmc);
      {
        const Held inner(m, pmc);
        m.Share(pmc.get());
      }
      EXPECT_EQ(PmcLock(pmc.get()).owner(), m.id());
    }
    EXPECT_TRUE(PmcLock(pmc.get()).free());
  });
}

TEST_P(CollectorTest, VerifyCatchesAnUnguardedStoreIntoSharedData) {
  Attached([](Mutator& m) {
    const auto cell = m.New<Cell>();
    m.Share(cell.get());
    EXPECT_THAT([&] { m.Store(cell, &Cell::next, cell); },
                ThrowsMessage<HeapCorrupt>(HasSubstr("without holding")));
  });
}

TEST_P(CollectorTest, AStopWaitsForNoBlockedThread) {
  Root<Pmc> lock;
  std::latch holding(1);
  Attached([&](Mutator& m) {
    lock = Root(m, m.NewPmc(kPlainType));
    m.Share(lock.get());
  });
  OnThreads(3, [&](Mutator& m, int index) {
    const auto list = MakeList(m, 100);
    if (index != 0) m.SafeRegion([&] { holding.wait(); });
    const Held held(m, lock);
    if (index == 0) holding.count_down();
    for (int turn = 0; turn < 5; ++turn) {
      Churn(m, 50000);
      m.Collect();
    }
    EXPECT_EQ(SumList(list.get()), SumBelow(100));
  });
}

TEST_P(ReclaimingTest, ThreadsComeAndGoDuringCollections) {
  Make({.budget_bytes = 2 * kMiB, .gc_threads = 3});
  OnThreads(4, [&](Mutator& m, int /*index*/) {
    for (int turn = 0; turn < 15; ++turn) {
      m.SafeRegion([&] {
        Attached([](Mutator& guest) {
          const auto list = MakeList(guest, 500);
          Churn(guest, 200 * kKiB);
          EXPECT_EQ(SumList(list.get()), SumBelow(500));
        });
      });
      m.Collect();
    }
  });
  const EventLog log = heap().events().Copy();
  EXPECT_EQ(log.threads.size(), 64U);
  ASSERT_FALSE(log.pauses.empty());
  for (const Pause& pause : log.pauses) {
    for (const Arrival& arrival : pause.arrivals) {
      ASSERT_TRUE(pause.requested <= arrival.time && arrival.time <= pause.stopped &&
                  pause.stopped <= pause.released);
    }
  }
}

TEST_P(ReclaimingTest, AThreadThatNeverPollsIsNamed) {
  Make({.safepoint_timeout = 50 * kMillisecond});
  std::latch spinning(1);
  std::latch told(1);
  OnThreads(2, [&](Mutator& m, int index) {
    if (index == 0) {
      spinning.count_down();
      told.wait();
      return;
    }
    spinning.wait();
    EXPECT_THAT([&] { m.Collect(); },
                ThrowsMessage<Error>(HasSubstr("('test 0') did not reach a safepoint")));
    told.count_down();
  });
}

TEST_P(CollectorTest, ACycleOfWaitersIsReported) {
  std::array<Root<Pmc>, 2> locks;
  Attached([&](Mutator& m) {
    for (Root<Pmc>& lock : locks) {
      lock = Root(m, m.NewPmc(kPlainType));
      m.Share(lock.get());
    }
  });
  std::latch both_hold_one(2);
  std::atomic<int> reported = 0;
  OnThreads(2, [&](Mutator& m, int index) {
    try {
      const Held mine(m, locks.at(static_cast<size_t>(index)));
      m.SafeRegion([&] { both_hold_one.arrive_and_wait(); });
      const Held theirs(m, locks.at(static_cast<size_t>(1 - index)));
    } catch (const Stuck& error) {
      EXPECT_THAT(error.what(), HasSubstr("deadlock"));
      ++reported;
    }
  });
  EXPECT_GE(reported, 1);
}

TEST_P(CollectorTest, AFailureWakesBlockedThreads) {
  Condition never;
  std::latch waiting(1);
  OnThreads(2, [&](Mutator& m, int index) {
    if (index == 0) {
      m.SafeRegion([&] { waiting.wait(); });
      heap().Abort(std::make_exception_ptr(Error("the cause")));
      return;
    }
    const auto pmc = m.NewPmc(kPlainType);
    m.Share(pmc.get());
    Held held(m, pmc);
    waiting.count_down();
    EXPECT_THAT([&] { held.Wait(never); }, ThrowsMessage<Aborted>(HasSubstr("the cause")));
  });
}

TEST_P(CollectorTest, BrokenRulesAreErrors) {
  Make({});
  Attached([](Mutator& m) {
    const auto cell = m.New<Cell>();
    EXPECT_THAT([&] { m.RemoveRoot(cell.get()); },
                ThrowsMessage<MisuseError>(HasSubstr("below zero")));
    EXPECT_THAT([&] { std::make_unique<Local<Cell>>(cell); },
                ThrowsMessage<MisuseError>(HasSubstr("on the stack")));
    EXPECT_THROW(m.SafeRegion([&] { m.New<Cell>(); }), MisuseError);
    EXPECT_THROW(m.SafeRegion([&] { m.Store(cell, &Cell::next, nullptr); }), MisuseError);
    std::jthread([&] { EXPECT_THROW(m.New<Cell>(), MisuseError); }).join();
    const Edit edit(m, cell);
    EXPECT_THROW(m.Collect(), MisuseError);
  });
}

TEST_P(CollectorTest, AHandshakeStopsOneThreadAtATime) {
  std::latch attached(3);
  std::atomic<bool> done = false;
  OnThreads(3, [&](Mutator& m, int index) {
    m.SafeRegion([&] { attached.arrive_and_wait(); });
    while (index != 0 && !done) m.Poll();
    if (index != 0) return;
    int visited = 0;
    heap().Handshake(&m, "test", [&](Thread& thread) {
      ++visited;
      EXPECT_EQ(&RecordOf(thread.pmc()), &thread.record());
    });
    EXPECT_EQ(visited, 2);
    done = true;
  });
}

}  // namespace gclab::test
