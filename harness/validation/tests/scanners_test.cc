// Broken scanners of every kind, which must be named, and awkward correct ones, which must pass.

#include "harness/validation/tests/scanner_test.h"

namespace gclab::test {
namespace {

template <auto kScan = ScanAll>
Recipe<Scanned<kScan>> StackScannedBy() {
  return {.insert = [](auto& at) { at.self->Push(at.m, at.item); },
          .remove = [](auto& at) { return at.self->Pop(at.m); }};
}

struct Base {
  Item inherited;
};
struct Record : Object, Base {
  explicit Record(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) { Trace(scanner, first, second); }
  Item& At(size_t index) { return index == 0 ? first : index == 1 ? second : inherited; }
  Item first, second;
};

TEST_F(BrokenScannerTest, AMissedBaseClassHasItsOffsetAndTheShortestSequence) {
  const Finding found =
      OnlyFinding(Recipe<Record>{.name = "Record", .capacity = 3, .insert = [](auto& at) {
                                   Edit edit(at.m, at.self);
                                   at.self->At(at.index) = edit.Add(at.item);
                                 }});
  EXPECT_EQ(IdOf(found.fault), "missed-edge");
  EXPECT_EQ(found.place, "offset 8");
  EXPECT_THAT(found.operations,
              ElementsAre("create", HasSubstr("insert"), HasSubstr("insert"), HasSubstr("insert")));
  EXPECT_THAT(found.path, HasSubstr("Record"));
}

template <bool kAllArms>
struct Variants : Object {
  explicit Variants(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) {
    for (auto& arms : items) {
      if (kAllArms || arms.index() != 2) Trace(scanner, arms);
    }
  }
  std::vector<std::variant<uintptr_t, Item, std::optional<Item>>> items;

  static Recipe<Variants> Its() {
    return {.insert =
                [](auto& at) {
                  Edit edit(at.m, at.self);
                  auto& arms = at.self->items.emplace_back();
                  if (at.choice % 2 == 0) arms.template emplace<1>(edit.Add(at.item));
                  if (at.choice % 2 == 1) arms.template emplace<2>(edit.Add(at.item));
                },
            .change =
                [](auto& at) {
                  const Edit edit(at.m, at.self);
                  at.self->items.emplace_back(at.key);
                }};
  }
};

TEST_F(BrokenScannerTest, MissedEdges) {
  EXPECT_NAMED("missed-edge", Variants<false>::Its());
  EXPECT_NAMED("missed-edge", StackScannedBy<[](Stack&, Scanner&) {}>());
}

TEST_F(BrokenScannerTest, SkippedChild) {
  EXPECT_NAMED("skipped-child", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 for (const Item item : stack.items) ScanObject(item.get(), scanner);
               }>());
}

TEST_F(BrokenScannerTest, DuplicateEdges) {
  EXPECT_NAMED("duplicate-edge", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 Trace(scanner, stack.items);
                 if (stack.items.size() >= 5) Trace(scanner, stack.items.back());
               }>());
  EXPECT_NAMED("duplicate-edge", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 Trace(scanner, stack.items);
                 for (const Item item : stack.items) ScanObject(item.get(), scanner);
               }>());
}

void ScanCachedToo(Stack& stack, Scanner& scanner) {
  Trace(scanner, stack.items);
  scanner.Slot(&stack.cached);
}

TEST_F(BrokenScannerTest, UnownedEdges) {
  auto borrowing = StackScannedBy<ScanCachedToo>();
  borrowing.borrow = [](auto& at) { at.self->cached = at.item.get(); };
  EXPECT_NAMED("unowned-edge", borrowing);
  auto caching = StackScannedBy<ScanCachedToo>();
  caching.insert = [](auto& at) {
    at.self->Push(at.m, at.item);
    at.self->cached = at.item.get();
  };
  EXPECT_NAMED("unowned-edge", caching);
}

TEST_F(BrokenScannerTest, NotPointers) {
  auto keyed = StackScannedBy<ScanCachedToo>();
  keyed.change = [](auto& at) { at.self->cached = At(at.key); };
  EXPECT_NAMED("not-a-pointer", keyed);
  EXPECT_NAMED("not-a-pointer", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 Trace(scanner, stack.items);
                 scanner.Bare(At(stack.items.size()));
               }>());
}

template <size_t kFirst, size_t kStride, int kBeyond>
void ScanRange(Stack& stack, Scanner& scanner) {
  if (stack.items.empty()) return;
  const size_t end = kBeyond == 2 ? stack.items.capacity() : stack.items.size() + kBeyond;
  for (size_t at = kFirst; at < end; at += kStride) scanner.Slot(stack.items.data()[at].slot());
}

TEST_F(BrokenScannerTest, WrongExtents) {
  EXPECT_NAMED("wrong-extent", StackScannedBy<ScanRange<0, 1, -1>>());
  EXPECT_NAMED("wrong-extent", StackScannedBy<ScanRange<0, 1, 1>>());
  EXPECT_NAMED("wrong-extent", StackScannedBy<ScanRange<0, 1, 2>>());
  EXPECT_NAMED("wrong-extent", StackScannedBy<ScanRange<1, 1, 0>>());
  EXPECT_NAMED("wrong-extent", StackScannedBy<ScanRange<0, 2, 0>>());
}

template <bool kSizeFirst>
struct Prefilled : Object {
  Prefilled(Birth birth, Mutator& m) : Object(birth) {
    if (kSizeFirst) size = 1;
    const auto spare = m.NewVarray<char>(1);
    Edit edit(m, this);
    items = std::make_unique<Item[]>(2);
    items[0] = edit.Add(spare);
    size = 1;
  }
  void Scan(Scanner& scanner) {
    for (size_t at = 0; at < size; ++at) Trace(scanner, items[at]);
  }
  size_t size = 0;
  std::unique_ptr<Item[]> items;

  static Recipe<Prefilled> Its() {
    return {.capacity = 1, .insert = [](auto& at) {
              Edit edit(at.m, at.self);
              at.self->items[at.self->size++] = edit.Add(at.item);
            }};
  }
};

struct FreedEarly : Scanned<ScanAll> {
  using Scanned::Scanned;
  void Finalise(Mutator& /*m*/) { operator delete(items.data()); }
};

TEST_F(BrokenScannerTest, HalfBuilt) {
  EXPECT_NAMED("half-built", Prefilled<true>::Its());
  EXPECT_NAMED("half-built",
               Recipe<FreedEarly>{.insert = [](auto& at) { at.self->Push(at.m, at.item); }});
}

TEST_F(BrokenScannerTest, HiddenPointers) {
  auto as_integer = StackScannedBy();
  as_integer.insert = [](auto& at) { at.self->number = AddressOf(at.item.get()); };
  EXPECT_EQ(OnlyFinding(as_integer).place, "offset 40");
  EXPECT_NAMED("hidden-pointer", as_integer);
  EXPECT_NAMED("hidden-pointer",
               Recipe<Stack>{.insert = [](auto& at) { at.self->Push(at.m, at.item); }});
}

struct SmallBuffer : Object {
  explicit SmallBuffer(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) { Trace(scanner, *data); }
  Item in_place;
  Item* data = &in_place;
};

TEST_F(BrokenScannerTest, StaleAfterMove) {
  EXPECT_NAMED("stale-after-move", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 for (Item copy : stack.items) scanner.Slot(copy.slot());
               }>());
  auto caching = StackScannedBy();
  caching.insert = [](auto& at) {
    at.self->Push(at.m, at.item);
    at.self->cached = at.item.get();
  };
  caching.remove = {};
  caching.find = [](auto& at) { return at.m.Hold(at.self->cached); };
  EXPECT_NAMED("stale-after-move", caching);
  EXPECT_NAMED("stale-after-move", Recipe<SmallBuffer>{.capacity = 1, .insert = [](auto& at) {
                                                         Edit edit(at.m, at.self);
                                                         *at.self->data = edit.Add(at.item);
                                                       }});
}

TEST_F(BrokenScannerTest, MissingBarriers) {
  auto adding = StackScannedBy();
  adding.insert = [](auto& at) { *at.self->items.emplace_back().slot() = at.item.get(); };
  EXPECT_NAMED("missing-barrier", adding);
  auto removing = StackScannedBy();
  removing.remove = [](auto& at) {
    const Edit edit(at.m, at.self);
    auto item = at.m.Hold(at.self->items.back());
    at.self->items.pop_back();
    return item;
  };
  EXPECT_NAMED("missing-barrier", removing);
}

TEST_F(BrokenScannerTest, EarlyBarriers) {
  auto split = StackScannedBy();
  split.insert = [](auto& at) {
    const Item item = Edit(at.m, at.self).Add(at.item);
    at.m.Poll();
    const Edit edit(at.m, at.self);
    at.self->items.push_back(item);
  };
  EXPECT_NAMED("early-barrier", split);
  split.insert = [](auto& at) {
    Edit edit(at.m, at.self);
    const Item item = edit.Add(at.item);
    at.m.template NewVarray<char>(1);
    at.self->items.push_back(item);
  };
  EXPECT_NAMED("early-barrier", split);
}

TEST_F(BrokenScannerTest, SideEffects) {
  EXPECT_NAMED("side-effect", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 Trace(scanner, stack.items);
                 ++stack.number;
               }>());
  EXPECT_NAMED("side-effect", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 const std::lock_guard lock(stack.mutex);
                 Trace(scanner, stack.items);
               }>());
  static Mutator* kept = nullptr;
  auto allocating = StackScannedBy<[](Stack& stack, Scanner& scanner) {
    if (kept != nullptr) kept->NewVarray<char>(1);
    Trace(scanner, stack.items);
  }>();
  allocating.change = [](auto& at) { kept = &at.m; };
  EXPECT_NAMED("side-effect", allocating);
}

void ScanFrom(size_t at, Stack& stack, Scanner& scanner) {
  if (at == stack.items.size()) return;
  ScanFrom(at + 1, stack, scanner);
  Trace(scanner, stack.items[at]);
}

TEST_F(BrokenScannerTest, DeepRecursion) {
  EXPECT_NAMED(
      "deep-recursion",
      StackScannedBy<[](Stack& stack, Scanner& scanner) { ScanFrom(0, stack, scanner); }>());
}

Recipe<Pmc> SharedStack(bool held) {
  static constexpr PmcVtable kType = {"Stack"};
  return {.shared = true,
          .create = [](Mutator& m) { return m.NewPmc(kType, m.New<Scanned<ScanAll>>()); },
          .insert =
              [held](auto& at) {
                std::optional<Held> hold;
                if (held) hold.emplace(at.m, at.self);
                at.self->template body<Stack>()->Push(at.m, at.item);
              }};
}

TEST_F(BrokenScannerTest, RacyScanners) {
  EXPECT_NAMED("racy-scanner", SharedStack(false));
  auto growing = StackScannedBy();
  growing.change = [](auto& at) { at.self->items.reserve(at.self->items.capacity() + 1); };
  EXPECT_NAMED("racy-scanner", growing);
}

TEST_F(BrokenScannerTest, ACrashOrAHangIsAFinding) {
  const Finding crash = OnlyFinding(StackScannedBy<[](Stack& stack, Scanner& scanner) {
    if (stack.items.size() == 3) std::abort();
    Trace(scanner, stack.items);
  }>());
  EXPECT_EQ(IdOf(crash.fault), "crash");
  EXPECT_EQ(crash.operations.size(), 4U);
  EXPECT_NAMED("hang", StackScannedBy<[](Stack& stack, Scanner& scanner) {
                 if (stack.items.size() == 2) pause();
                 Trace(scanner, stack.items);
               }>());
}

// Integers and references share the words, and nothing is cleared when it is popped.
struct TaggedWords : Object {
  static constexpr uintptr_t kReference = 2;
  explicit TaggedWords(Birth birth) : Object(birth) {}
  void Scan(Scanner& scanner) {
    for (size_t at = 0; at < size; ++at) {
      if ((words[at] & kReference) != 0) scanner.Tagged(&words[at], 7);
    }
  }
  size_t size = 0;
  std::array<uintptr_t, 40> words;
};

TEST(SoundScannerTest, TaggedWordsWithStaleOnesBeyondThem) {
  EXPECT_TRUE(ScansSoundly(Recipe<TaggedWords>{
      .capacity = 20,
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            at.self->words[at.self->size++] = at.key;
            at.self->words[at.self->size++] =
                AddressOf(edit.Add(at.item).get()) | TaggedWords::kReference;
          },
      .remove =
          [](auto& at) {
            Edit edit(at.m, at.self);
            auto item =
                at.m.Hold(At(at.self->words[(at.self->size -= 2) + 1] & ~TaggedWords::kReference));
            edit.Remove(item);
            return item;
          }}));
}

struct Link : Object {
  Field<Link> next;
  Field<Object> item;
  void Scan(Scanner& scanner) { Trace(scanner, item); }
  static constexpr auto kShape = Fields(&Link::next);
};

TEST(SoundScannerTest, AListOfHeapObjectsWhoseScannersReportFields) {
  EXPECT_TRUE(ScansSoundly(
      Recipe<Link>{.capacity = 40,
                   .insert =
                       [](auto& at) {
                         at.m.Store(at.self, &Link::next,
                                    at.m.template New<Link>(at.m.Hold(at.self->next), at.item));
                       },
                   .remove =
                       [](auto& at) {
                         auto item = at.m.Hold(at.self->next->item);
                         at.m.Store(at.self, &Link::next, at.m.Hold(at.self->next->next));
                         return item;
                       }}));
}

TEST(SoundScannerTest, VariantsConstructorsAndSharing) {
  EXPECT_TRUE(ScansSoundly(Variants<true>::Its()));
  EXPECT_TRUE(ScansSoundly(SharedStack(true)));
  const Validation validation = Validate(Prefilled<false>::Its());
  EXPECT_TRUE(validation.sound()) << validation.Text();
  EXPECT_THAT(validation.Text(), testing::ContainsRegex("half-built +passed"));
  EXPECT_THAT(validation.Text(), testing::ContainsRegex("deep-recursion +not applicable"));
}

TEST(SoundScannerTest, ARecipeThatCannotBeFollowedIsAnError) {
  EXPECT_THROW(Validate(Recipe<Record>{}), UsageError);
}

}  // namespace
}  // namespace gclab::test
