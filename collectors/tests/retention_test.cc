#include <gmock/gmock.h>

#include "collectors/tests/suite.h"

namespace gclab::test {

TEST_P(CollectorTest, WhyAliveGivesThePathFromARootCount) {
  Root<Cell> root;
  Root<Ephemeron> weak;
  Attached([&](Mutator& m) {
    root = Root(m, MakeList(m, 3));
    const auto bag = m.New<Bag>();
    const auto item = m.New<Cell>();
    m.Store(root->next, &Cell::other, bag);
    {
      Edit edit(m, bag);
      bag->items.push_back(edit.Add(item));
    }
    weak = Root(m, m.NewWeak(item));
    EXPECT_EQ(WhyAlive(m, m.New<Cell>()).thread, m.style() == RootStyle::kCounted ? "" : "test 0");
  });
  Attached([&](Mutator& m) {
    EXPECT_EQ(WhyKeyAlive(m, m.Hold(weak)).Text(),
              "a root count -> test::Cell, offset 8 -> test::Cell, offset 24 -> "
              "test::Bag, its scanner -> test::Cell");
    EXPECT_EQ(WhyAlive(m, m.Hold(root->next)).links.size(), 2U);
  });
  root = {};
  Attached([&](Mutator& m) { EXPECT_FALSE(WhyKeyAlive(m, m.Hold(weak))); });
}

TEST_P(CollectorTest, WhyAliveNamesTheStackWordThatRetainsAndPins) {
  Root<Ephemeron> weak;
  Root<Cell> root;
  Attached([&](Mutator& m) {
    root = Root(m, MakeList(m, 100));
    weak = Root(m, m.NewWeak(m.Hold(root->next)));
  });
  if (heap().root_style() != RootStyle::kConservative) return;
  // Disguised, so that the word below is the only one.
  const uintptr_t hidden = ~(AddressOf(root.get()) + 9);
  root = {};
  Attached([&](Mutator& m) {
    volatile uintptr_t word = ~hidden;
    const RetentionPath path = WhyKeyAlive(m, m.Hold(weak));
    ASSERT_EQ(path.root, RetentionPath::Root::kStackWord);
    EXPECT_EQ(path.stack_word, word);
    EXPECT_EQ(path.thread, "test 0");
    EXPECT_EQ(path.links.size(), 2U);
    EXPECT_EQ(MeasureRetention(m).reachable_bytes, 100 * sizeof(Cell) + sizeof(Ephemeron));
    EXPECT_GE(MeasureRetention(m).pinned_bytes, sizeof(Cell));
  });
}

}  // namespace gclab::test
