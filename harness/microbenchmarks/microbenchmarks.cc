// The cost of each of the heap's basic operations, under each collector.

#include <benchmark/benchmark.h>

#include <atomic>
#include <deque>
#include <latch>
#include <ranges>
#include <thread>
#include <vector>

#include "workloads/trees.h"

namespace gclab {
namespace {

using Tree = Trees<PairNode>;
using Node = Tree::Node;
using benchmark::DoNotOptimize;
using benchmark::State;

constexpr PmcVtable kBenchmarkType = {"Benchmark"};

template <class Step>
void Repeat(State& state, Step step) {
  for ([[maybe_unused]] auto turn : state) {
    step();
    benchmark::ClobberMemory();
  }
}

void Allocate(State& state, auto& m) {
  Repeat(state, [&] { DoNotOptimize(Tree::Leaf(m).get()); });
}

// The argument says whether the holder has survived a collection.
void Barrier(State& state, auto& m) {
  const auto holder = Tree::Leaf(m);
  if (state.range(0) != 0) m.Collect();
  const auto value = Tree::Leaf(m);
  Repeat(state, [&] { m.Store(holder, &Node::left, value); });
}

void Poll(State& state, auto& m) {
  Repeat(state, [&] { m.Poll(); });
}

void Handle(State& state, auto& m) {
  const auto object = Tree::Leaf(m);
  Repeat(state, [&] { DoNotOptimize(m.Hold(object).get()); });
}

void RootCount(State& state, auto& m) {
  const auto object = Tree::Leaf(m);
  Repeat(state, [&] {
    m.AddRoot(object.get());
    m.RemoveRoot(object.get());
  });
}

// The argument says whether the PMC is shared.
void PmcLocking(State& state, auto& m) {
  const auto pmc = m.NewPmc(kBenchmarkType);
  if (state.range(0) != 0) m.Share(pmc.get());
  Repeat(state, [&] { const Held held(m, pmc); });
}

void MarkRate(State& state, auto& m) {
  constexpr int kDepth = 18;
  const Root<Node> tree(m, Tree::BottomUp(m, kDepth));
  Repeat(state, [&] { m.Collect(); });
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(NodesInTree(kDepth)));
}

// The argument is the number of other threads, which do nothing but poll.
void StopThreads(State& state, auto& m) {
  std::atomic<bool> done = false;
  std::latch attached(state.range(0));
  std::vector<std::jthread> others(static_cast<size_t>(state.range(0)));
  for (std::jthread& other : others) {
    other = std::jthread([&] {
      m.heap().Attach("poller", [&](Mutator& poller) {
        for (attached.count_down(); !done;) poller.Poll();
      });
    });
  }
  m.SafeRegion([&] { attached.wait(); });
  const auto all_running = [](const std::vector<Thread*>& threads) {
    return std::ranges::all_of(
        threads, [](Thread* one) { return one->record().state == SafepointRecord::kRunning; });
  };
  std::vector<Thread*> threads;
  Repeat(state, [&] {
    // Threads that have not woken from the last stop would make the next look free.
    while (!all_running(threads)) std::this_thread::yield();
    const Nanos start = Now();
    m.heap().StopTheWorld(&m, "empty", "request",
                          [&](StoppedWorld& world) { threads = world.threads(); });
    state.SetIterationTime(static_cast<double>(Now() - start) / kSecond);
  });
  done = true;
  m.SafeRegion([&] { others.clear(); });
}

struct Finalisable : Object {
  void Finalise(Mutator& /*m*/) {}
};

struct Container : Object {
  explicit Container(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) { Trace(scanner, items); }
  std::deque<Edge<Object>> items;
};

// The longest pause while a thread allocates beside that many array slots, weak entries, root
// counts, finalisable objects and elements of a custom container.
void PauseBesideLargeTables(State& state, Mutator& m) {
  const auto count = static_cast<size_t>(state.range(0));
  const auto array = m.NewVarray<Field<Object>>(count);
  const auto table = m.New<WeakTable>();
  const auto container = m.New<Container>();
  for (size_t index = 0; index < count; ++index) {
    const auto key = m.New<Finalisable>();
    m.Store(array, index, key);
    m.AddRoot(key.get());
    WeakTable::Put(m, table, key, Tree::Leaf(m));
    Edit edit(m, container);
    container->items.push_back(edit.Add(key));
  }
  m.Collect();
  EventRecorder& events = m.heap().events();
  Repeat(state, [&] {
    const EventLog before = events.Copy();
    while (events.Copy().collections < before.collections + 2) {
      for (size_t index = 0; index < count; index += 16) {
        Tree::CountTemporary(m, 6);
        WeakTable::Get(m, table.get(), (*array)[index].get());
      }
    }
    const EventLog after = events.Copy();
    Nanos longest = 0;
    for (const Pause& pause : after.pauses | std::views::drop(before.pauses.size())) {
      longest = std::max(longest, pause.released - pause.requested);
    }
    state.SetIterationTime(static_cast<double>(longest) / kSecond);
  });
}

template <class Body>
benchmark::internal::Benchmark* Register(const std::string& name, const std::string& collector,
                                         Body body) {
  return benchmark::RegisterBenchmark((name + "/" + collector).c_str(), [=](State& state) {
    Heap heap({.collector = collector,
               .budget_bytes = 64 * kMiB,
               .touch_pages = true,
               .log_events = false});
    heap.Attach("benchmark",
                [&](Mutator& mutator) { WithStyle(mutator, [&](auto& m) { body(state, m); }); });
  });
}

void RegisterAll(const std::string& collector) {
  const bool collects = Collectors().Find(collector).capabilities.collects;
  auto* allocate = Register("allocate", collector, [](State& state, auto& m) {
                     Allocate(state, m);
                   })->UseRealTime();
  if (!collects) allocate->Iterations(10000000);
  Register("barrier", collector, [](State& state, auto& m) { Barrier(state, m); })
      ->ArgName("old")
      ->DenseRange(0, 1);
  Register("poll", collector, [](State& state, auto& m) { Poll(state, m); });
  Register("handle", collector, [](State& state, auto& m) { Handle(state, m); });
  Register("root_count", collector, [](State& state, auto& m) { RootCount(state, m); });
  Register("pmc_lock", collector, [](State& state, auto& m) { PmcLocking(state, m); })
      ->ArgName("shared")
      ->DenseRange(0, 1);
  if (collects)
    Register("mark_rate", collector, [](State& state, auto& m) {
      MarkRate(state, m);
    })->UseRealTime();
  Register("stop", collector, [](State& state, auto& m) { StopThreads(state, m); })
      ->ArgName("threads")
      ->Arg(1)
      ->Arg(2)
      ->Arg(8)
      ->UseManualTime()
      ->Iterations(50);
}

}  // namespace
}  // namespace gclab

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const std::string& collector : gclab::Collectors().Names()) gclab::RegisterAll(collector);
  benchmark::RegisterBenchmark("longest_pause/concurrent",
                               [](benchmark::State& state) {
                                 gclab::Heap heap({.collector = "concurrent"});
                                 heap.Attach("benchmark", [&](gclab::Mutator& m) {
                                   gclab::PauseBesideLargeTables(state, m);
                                 });
                               })
      ->ArgName("entries")
      ->Arg(10000)
      ->Arg(1000000)
      ->UseManualTime()
      ->Iterations(3);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
