#include <map>
#include <stdexcept>

#include "collectors/tests/suite.h"

namespace gclab::test {

TEST_P(CollectorTest, KeepsWhatIsReachable) {
  Make({.budget_bytes = 2 * kMiB});
  Attached([](Mutator& m) {
    const auto list = MakeList(m, 5000);
    Churn(m, 10 * kMiB);
    EXPECT_EQ(SumList(list.get()), SumBelow(5000));
  });
}

TEST_P(ReclaimingTest, ReclaimsGarbageAndCycles) {
  Root<Cell> kept;
  Attached([&](Mutator& m) {
    kept = Root(m, MakeList(m, 10));
    MakeList(m, 100);
    const auto ring = MakeList(m, 50);
    m.Store(ring->next, &Cell::other, ring);
  });
  CollectDetached();
  EXPECT_EQ(Count<Cell>(), 10U);
  kept = {};
  CollectDetached();
  EXPECT_EQ(Count<Cell>(), 0U);
}

TEST_P(CollectorTest, CountsEachAllocation) {
  Make({.budget_bytes = 2 * kMiB});
  Attached([](Mutator& m) {
    for (int index = 0; index < 100000; ++index) m.New<Cell>();
    m.NewVarray<char>(20000);
    m.NewPmc(kPlainType);
  });
  const ThreadLog log = heap().events().Copy().threads.at(0);
  EXPECT_EQ(log.allocated_objects, 100002U);
  EXPECT_EQ(log.allocated_bytes, 100000 * 32 + 20016 + 40U);
}

TEST_P(CollectorTest, StoresIntoOldObjectsAreSeen) {
  Make({.budget_bytes = 4 * kMiB, .verify = true, .stress = 97});
  Attached([](Mutator& m) {
    const auto array = m.NewVarray<Field<Cell>>(3000);
    const auto holder = m.New<Cell>();
    m.Collect();
    for (size_t index = 0; index < array->size(); ++index) {
      m.Store(holder, &Cell::next, m.New<Cell>(nullptr, index));
      m.Store(array, index, m.New<Cell>(m.Hold(holder->next), uint64_t{1}));
    }
    for (size_t index = 0; index < array->size(); ++index)
      ASSERT_EQ(SumList((*array)[index].get()), index + 1);
  });
}

TEST_P(CollectorTest, KeepsObjectsOfEverySize) {
  Make({.budget_bytes = 24 * kMiB});
  Attached([](Mutator& m) {
    constexpr size_t kKept = 64;
    const auto kept = m.NewVarray<Field<Varray<uint8_t>>>(kKept);
    // Across each boundary between bump buffers, size classes and large objects.
    for (size_t size = 0; size < 70000; size += 1 + size / 300) {
      const auto bytes = m.NewVarray<uint8_t>(size);
      ASSERT_EQ(std::ranges::count(bytes->elements(), 0), size);
      std::ranges::fill(bytes->elements(), static_cast<uint8_t>(size));
      m.Store(kept, size % kKept, bytes);
      if (size % 101 == 0) m.Collect();
      const auto& other = (*kept)[size * 7 % kKept];
      if (other) {
        ASSERT_EQ(std::ranges::count(other->elements(), static_cast<uint8_t>(other->size())),
                  other->size());
      }
    }
  });
}

TEST_P(ReclaimingTest, OnlyUsedElementsKeepAnything) {
  Root<Varray<Field<Cell>>> array;
  Attached([&](Mutator& m) {
    array = Root(m, m.NewVarray<Field<Cell>>(8, 16));
    for (size_t index = 0; index < 8; ++index) m.Store(array, index, m.New<Cell>(nullptr, index));
    m.CopyElements(array, 1, array, 0, 4);
    m.Resize(array, 4);
    m.Resize(array, 6);
    EXPECT_FALSE((*array.get())[5]);
    EXPECT_THROW((*array.get())[6], MisuseError);
    EXPECT_THROW(m.Resize(array, 17), MisuseError);
  });
  CollectDetached();
  EXPECT_EQ(Count<Cell>(), 3U);
  EXPECT_EQ((*array.get())[3]->value, 2U);
}

TEST_P(CollectorTest, TracesVarraysOfStructsAndRunTimeShapes) {
  struct Entry {
    uint64_t tag;
    Field<Cell> cell;
  };
  static const ShapeId wide =
      RegisterShape({.name = "Wide", .size = 1024, .references = {8, 1016}});
  static const ShapeId entries = RegisterShape(
      {.name = "Entries", .element_size = sizeof(Entry), .element_references = {sizeof(uint64_t)}});
  Attached([](Mutator& m) {
    const auto object = m.NewShaped(wide);
    const auto table = m.NewShaped<Varray<Entry>>(entries, 100);
    const auto far = [&]() -> Field<Cell>& {
      return *At<Field<Cell>>(AddressOf(object.get()) + 1016);
    };
    m.Collect();
    const auto list = MakeList(m, 10);
    m.StoreInto(object, far(), list->next);
    m.StoreInto(table, (*table)[99].cell, list->next->next);
    m.Store(list, &Cell::next, nullptr);
    m.Collect();
    Churn(m, kMiB);
    EXPECT_EQ(SumList(far().get()), SumBelow(9));
    EXPECT_EQ(SumList((*table)[99].cell.get()), SumBelow(8));
  });
}

TEST_P(CollectorTest, CustomContainersKeepTheirElements) {
  Make({.budget_bytes = 4 * kMiB, .verify = true, .stress = 53});
  Attached([](Mutator& m) {
    const auto bag = m.New<Bag>();
    uint64_t taken = 0;
    for (uint64_t value = 0; value < 2000; ++value) {
      const auto cell = m.New<Cell>(nullptr, value);
      Edit edit(m, bag);
      bag->items.push_back(edit.Add(cell));
      if (value % 3 != 0) continue;
      taken += bag->items.front()->value;
      edit.Remove(bag->items.front());
      bag->items.pop_front();
    }
    for (const Edge<Cell>& item : bag->items) taken += item->value;
    EXPECT_EQ(taken, SumBelow(2000));
  });
}

struct TaggedAndKeyed : Object {
  explicit TaggedAndKeyed(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) {
    if ((word & 1) != 0) scanner.Tagged(&word, 7);
    Trace(scanner, by_address);
  }
  uintptr_t word = 0;
  std::map<Key<Cell>, uint64_t> by_address;
};

TEST_P(CollectorTest, TaggedSlotsFollowAndBareValuesPin) {
  Root<TaggedAndKeyed> holder;
  Attached([&](Mutator& m) {
    holder = Root(m, m.New<TaggedAndKeyed>());
    for (uint64_t value = 0; value < 100; ++value) {
      Churn(m, 2000);
      const auto cell = m.New<Cell>(nullptr, value);
      Edit edit(m, holder);
      if (value == 50) {
        holder->word = AddressOf(edit.Add(cell).get()) | 5;
      } else {
        holder->by_address[edit.AddBare(cell)] = value;
      }
    }
  });
  CollectDetached(2);
  Attached([](Mutator& m) { Churn(m, kMiB); });
  EXPECT_EQ(holder->word & 7, 5U);
  EXPECT_EQ(At<Cell>(holder->word & ~uintptr_t{7})->value, 50U);
  for (const auto& [key, value] : holder->by_address) EXPECT_EQ(key->value, value);
}

struct SelfBuilding : Object {
  SelfBuilding(Birth birth, Mutator& m, bool fail) : Object(birth), self(this) {
    m.Store(this, &SelfBuilding::list, MakeList(m, 100));
    m.Collect();
    if (fail) throw std::runtime_error("refused");
    built_in_place = self == this && SumList(list.get()) == SumBelow(100);
  }
  SelfBuilding* self;
  bool built_in_place = false;
  Field<Cell> list;
  static constexpr auto kShape = Fields(&SelfBuilding::list);
};

TEST_P(ReclaimingTest, ConstructorsMayAllocateAndThrow) {
  Attached([](Mutator& m) {
    Churn(m, 10000);
    EXPECT_TRUE(m.New<SelfBuilding>(false)->built_in_place);
    EXPECT_THROW(m.New<SelfBuilding>(true), std::runtime_error);
  });
  CollectDetached();
  EXPECT_EQ(Count<Cell>() + Count<SelfBuilding>(), 0U);
}

TEST_P(CollectorTest, PmcsAndRootedObjectsStayPutAndHashesLast) {
  RootedVector<Object> all;
  std::vector<std::pair<uintptr_t, uint32_t>> before;
  Root<Cell> rooted;
  Attached([&](Mutator& m) {
    for (uint64_t value = 0; value < 300; ++value) {
      Churn(m, 500);
      const auto body = m.New<Cell>(nullptr, value);
      const auto pmc = m.NewPmc(kPlainType, body);
      before.emplace_back(AddressOf(pmc.get()), m.IdentityHash(body.get()));
      all.Push(m, pmc);
      if (value == 200) rooted = Root(m, body);
    }
  });
  CollectDetached(2);
  Attached([&](Mutator& m) {
    for (size_t index = 0; index < all.size(); ++index) {
      auto* pmc = static_cast<Pmc*>(all[index]);
      EXPECT_EQ(AddressOf(pmc), before[index].first);
      EXPECT_EQ(pmc->body<Cell>()->value, index);
      EXPECT_EQ(m.IdentityHash(pmc->body()), before[index].second);
    }
    EXPECT_EQ(static_cast<Pmc*>(all[200])->body(), rooted.get());
  });
}

TEST_P(CollectorTest, APmcChangesBetweenValueAndBody) {
  Make({.budget_bytes = 4 * kMiB, .verify = true, .stress = 7});
  Attached([](Mutator& m) {
    const auto pmc = m.NewPmc(kPlainType, 42);
    for (uint64_t turn = 1; turn < 60; ++turn) {
      const auto body = MakeList(m, turn);
      m.Become(pmc.get(), kPlainType, body.get());
      // A value that looks like a reference must be left alone.
      const uint64_t lookalike = AddressOf(body.get());
      if (turn % 2 == 0) m.Become(pmc.get(), kPlainType, lookalike);
      Churn(m, 300);
      EXPECT_EQ(pmc->has_body() ? SumList(pmc->body<Cell>()) : pmc->value(),
                turn % 2 == 0 ? lookalike : SumBelow(turn));
    }
    const Held held(m, pmc);
    const Cell* body = held->body<Cell>();
    m.Collect();
    EXPECT_EQ(held->body(), body);
  });
}

TEST_P(CollectorTest, ALongListNeedsNoDeepStack) {
  constexpr uint64_t kLength = kThreadSanitizer || kAddressSanitizer ? 200000 : 1000000;
  Make({});
  Attached([&](Mutator& m) {
    const auto list = MakeList(m, kLength);
    m.Share(list.get());
    m.Collect();
    EXPECT_EQ(SumList(list.get()), SumBelow(kLength));
  });
}

}  // namespace gclab::test
