#include <future>

#include "workloads/runtime/tests/runtime_test.h"

namespace gclab::runtime::test {
namespace {

using namespace felix;

struct Listener : Fibre {
  Listener(Birth birth, Initial<Channel> on) : Fibre(birth), channel(on) {}
  static void Resume(Scheduler& scheduler, const Local<Listener>& self) {
    scheduler.Read(self->channel.get());
  }

  Required<Channel> channel;
  static constexpr auto kShape = FibreFields(&Listener::channel);
};

template <class T>
size_t CountAfterCollecting(Heap& heap) {
  size_t count = 0;
  std::jthread([&] {
    heap.Attach("census", [&](Mutator& m) {
      m.Collect();
      heap.ForEachObject(m, [&](Object* object) { count += Is<T>(object) ? 1 : 0; });
    });
  }).join();
  return count;
}

TEST(FelixTest, AMillionBlockedFibresFitIn256MiBAndGoWithTheirChannels) {
  const size_t fibres = kAddressSanitizer || kThreadSanitizer ? 10000 : 1000000;
  for (const std::string& collector : Collectors().Names()) {
    if (!Collectors().Find(collector).capabilities.collects ||
        (kThreadSanitizer && collector == "boehm"))
      continue;
    SCOPED_TRACE(collector);
    Heap heap({.collector = collector, .budget_bytes = 256 * kMiB});
    RootedVector<Channel> channels;
    heap.Attach("test", [&](Mutator& m) {
      Scheduler scheduler(m);
      for (size_t made = 0; made < fibres; ++made) {
        const auto channel = m.New<Channel>();
        channels.Push(m, channel);
        scheduler.Spawn(m.New<Listener>(channel));
      }
      scheduler.Run();
    });
    EXPECT_EQ(CountAfterCollecting<Listener>(heap), fibres);
    channels = {};
    EXPECT_EQ(CountAfterCollecting<Listener>(heap), 0U);
  }
}

struct Requester : Fibre {
  Requester(Birth birth, std::future<void>* server, uint64_t* result)
      : Fibre(birth), serving(server), got(result) {}
  static void Resume(Scheduler& scheduler, const Local<Requester>& self) {
    if (self->step++ != 0) {
      *self->got = self->reply;
      return;
    }
    *self->serving = std::async(std::launch::async, [&scheduler, ticket = scheduler.Await()] {
      scheduler.Reply(ticket, 40 + CountAfterCollecting<Requester>(scheduler.m.heap()));
    });
  }

  std::future<void>* serving;
  uint64_t* got;
  static constexpr auto kShape = FibreFields();
};

TEST(FelixTest, AFibreThatAwaitsAReplyIsKept) {
  Everywhere([](Runtime& rt) {
    Scheduler scheduler(rt.m);
    std::future<void> serving;
    uint64_t got = 0;
    scheduler.Spawn(rt.m.New<Requester>(&serving, &got));
    scheduler.Run();
    EXPECT_EQ(got, 41U);
    EXPECT_REFUSED(rt.m.New<Listener>(Local<Channel>()), "required reference is null");
    EXPECT_REFUSED(scheduler.Yield(), "only a running fibre");
  });
}

TEST(FelixTest, CMemoryIsAdoptedLentReleasedAndAcquired) {
  static const CShape kPair = {16, {8}};
  Everywhere([](Runtime& rt) {
    Mutator& m = rt.m;
    void* address = std::calloc(3, kPair.size);
    auto memory = CMemory::Adopt(m, address, kPair, 3);
    memory->Store(m, 2, 0, NewString(rt, "kept").get());
    CMemory* lent = memory.get();
    EXPECT_EQ(memory->Lend(m), address);
    memory = nullptr;
    m.Collect();
    Pmc* seen_from_c = static_cast<Pmc**>(address)[5];
    EXPECT_EQ(ToUtf8(rt, seen_from_c), "kept");
    memory = m.Hold(lent);
    memory->Return(m);
    EXPECT_REFUSED(memory->Release(m), "element 2 holds a reference with no root count");
    EXPECT_REFUSED(memory->Load(3, 0), "index out of range");
    {
      const Root<Pmc> root(m, seen_from_c);
      EXPECT_EQ(memory->Release(m), address);
      EXPECT_REFUSED(memory->At(0), "released");
      m.Collect();
      memory->Acquire(m, address, 3);
    }
    m.Collect();
    EXPECT_EQ(ToUtf8(rt, static_cast<Pmc*>(memory->Load(2, 0))), "kept");
  });
}

}  // namespace
}  // namespace gclab::runtime::test
