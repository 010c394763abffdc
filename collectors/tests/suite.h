#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "heap/gclab.h"

// The one suite that every collector passes, with each root style that it takes.
namespace gclab::test {

struct Cell : Object {
  Field<Cell> next;
  uint64_t value;
  Field<Object> other;
  static constexpr auto kShape = Fields(&Cell::next, &Cell::other);
};

struct Counts {
  std::atomic<int> finalised = 0;
  std::atomic<int> destroyed = 0;
};

// Counts its finaliser and its destructor, and may do more in the first.
struct Tracked : Object {
  using Hook = std::function<void(Mutator&, Tracked&)>;

  Tracked(Birth birth, Counts* tally, const Hook* action = nullptr)
      : Object(birth), counts(tally), hook(action) {}
  ~Tracked() { ++counts->destroyed; }
  void Finalise(Mutator& m) {
    ++counts->finalised;
    if (hook != nullptr) (*hook)(m, *this);
  }

  Counts* counts;
  const Hook* hook;
  Field<Object> link;
  static constexpr auto kShape = Fields(&Tracked::link);
};

struct Bag : Object {
  Bag(Birth birth, Mutator& m) : Object(birth), items(OwnedBy(m, this)) {}
  void Scan(Scanner& scanner) { Trace(scanner, items); }

  std::deque<Edge<Cell>, Owned<Edge<Cell>>> items;
};

inline constexpr PmcVtable kPlainType = {"Plain"};

// Holding 0 to length - 1, from the tail.
inline Local<Cell> MakeList(Mutator& m, uint64_t length) {
  Local<Cell> head;
  for (uint64_t value = 0; value < length; ++value) head = m.New<Cell>(head, value);
  return head;
}

inline uint64_t SumList(const Cell* cell) {
  uint64_t sum = 0;
  for (; cell != nullptr; cell = cell->next.get()) sum += cell->value;
  return sum;
}

constexpr uint64_t SumBelow(uint64_t bound) { return bound * (bound - 1) / 2; }

// Overwrites whatever has been freed, so that a dangling reference shows.
inline void Churn(Mutator& m, size_t bytes) {
  for (size_t made = 0; made < bytes; made += sizeof(Cell)) m.New<Cell>(nullptr, ~uint64_t{0});
}

inline std::vector<std::string> EveryConfiguration() {
  std::vector<std::string> all;
  for (const std::string& name : Collectors().Names()) {
    if (kThreadSanitizer && name == "boehm") continue;
    const std::vector<RootStyle>& styles = Collectors().Find(name).capabilities.root_styles;
    all.push_back(name);
    for (size_t index = 1; index < styles.size(); ++index)
      all.push_back(name + ":roots=" + NameOf(styles[index]));
  }
  return all;
}

class CollectorTest : public testing::TestWithParam<std::string> {
 protected:
  static const Capabilities& capabilities() {
    return CollectorChoice(GetParam()).info->capabilities;
  }

  void Make(HeapOptions options) {
    options.collector = GetParam();
    heap_.reset();
    heap_ = std::make_unique<Heap>(options);
  }

  Heap& heap() {
    if (heap_ == nullptr) Make({.budget_bytes = 8 * kMiB, .verify = true});
    return *heap_;
  }

  // On a stack of its own, so that no stale word of it outlives the call.
  void Attached(const std::function<void(Mutator&)>& body) {
    OnThreads(1, [&](Mutator& m, int) { body(m); });
  }

  void OnThreads(int count, const std::function<void(Mutator&, int)>& body) {
    Heap& shared = heap();
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<size_t>(count));
    for (int index = 0; index < count; ++index) {
      threads.emplace_back([&, index] {
        try {
          shared.Attach("test " + std::to_string(index), [&](Mutator& m) { body(m, index); });
        } catch (const std::exception& error) {
          ADD_FAILURE() << error.what();
          shared.Abort(std::current_exception());
        }
      });
    }
  }

  // Each from a fresh thread, which has no roots.
  void CollectDetached(int times = 1) {
    for (int turn = 0; turn < times; ++turn) Attached([](Mutator& m) { m.Collect(); });
  }

  template <class T>
  size_t Count() {
    size_t count = 0;
    Attached([&](Mutator& m) {
      heap().ForEachObject(m, [&](Object* object) { count += Is<T>(object) ? 1 : 0; });
    });
    return count;
  }

  // Declared before the heap, whose end still counts.
  Counts counts_;
  std::unique_ptr<Heap> heap_;
};

// For what only a collector that reclaims can show.
class ReclaimingTest : public CollectorTest {};

}  // namespace gclab::test
