#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <deque>
#include <list>
#include <map>
#include <unordered_map>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "shapes/errors.h"
#include "shapes/pmc.h"
#include "shapes/slots.h"
#include "shapes/trace.h"

namespace gclab {
namespace {

using testing::ElementsAre;

struct Inner {
  uint64_t tag;
  Field<Object> target;
  static constexpr auto kShape = Fields(&Inner::target);
};

struct Outer : Object {
  uint32_t number;
  Field<Outer> one;
  std::array<Inner, 2> inners;
  static constexpr auto kShape = Fields(&Outer::inners, &Outer::one);
};

TEST(ShapeTest, IsDerivedFromMembers) {
  const Shape& shape = ShapeWithId(header::ShapeIn(kHeaderOf<Outer>));
  EXPECT_EQ(shape.name, "Outer");
  EXPECT_EQ(shape.size, 56U);
  EXPECT_THAT(shape.references, ElementsAre(16, 32, 48));
  EXPECT_FALSE(shape.immobile);
}

TEST(ShapeTest, AVarrayDescribesItsElements) {
  const Shape shape = DeriveShape<Varray<Inner>>();
  EXPECT_EQ(shape.element_size, 16U);
  EXPECT_THAT(shape.element_references, ElementsAre(8));
}

TEST(ShapeTest, TraitsDecideWhatMayMove) {
  struct Owning : Object {
    std::string text;
  };
  EXPECT_TRUE(DeriveShape<Owning>().immobile);
  EXPECT_NE(DeriveShape<Owning>().destroy, nullptr);
  static_assert(std::is_trivially_copyable_v<Field<Object>> && sizeof(Field<Object>) == 8);
  static_assert(!std::is_copy_assignable_v<Field<Object>>);
}

TEST(ShapeTest, NonsenseIsRefused) {
  for (const std::vector<uint32_t>& offsets : {std::vector{0U}, {12U}, {32U}, {8U, 8U}}) {
    EXPECT_THROW(RegisterShape({.name = "Bad", .size = 32, .references = offsets}), UsageError);
  }
}

TEST(PmcTest, HasItsFiveWordsInOrder) {
  static constexpr PmcVtable kType = {"Type"};
  Pmc pmc(Birth{Pmc::kValueHeader}, kType, uint64_t{11});
  pmc.flags() = 22;
  pmc.sync_data() = 33;
  EXPECT_THAT((std::bit_cast<std::array<uint64_t, 5>>(pmc)),
              ElementsAre(Pmc::kValueHeader, 11, 22, AddressOf(&kType), 33));
}

TEST(TraceTest, ReportsEachReferenceOfNestedContainersOnce) {
  struct Recorder : Scanner {
    void Slot(Object** slot) override { slots.push_back(slot); }
    void Bare(Object* target) override { bare.push_back(target); }
    std::vector<Object**> slots;
    std::vector<Object*> bare;
  } recorder;
  using E = Edge<Object>;
  Object key(Birth{0});
  std::vector<std::optional<E>> optionals = {std::nullopt, E()};
  optionals.reserve(50);
  std::deque<std::variant<int, E>> variants = {1, E()};
  std::list<std::unique_ptr<E>> pointers(2);
  pointers.back() = std::make_unique<E>();
  std::unordered_map<Key<Object>, E> keyed = {{Key(&key), E()}};
  absl::flat_hash_map<std::string, std::vector<E>> nested = {{"a", {E()}}};
  absl::btree_map<int, E> sorted = {{1, E()}};
  Trace(recorder, optionals, variants, pointers, keyed, nested, sorted);
  EXPECT_THAT(recorder.slots, ElementsAre(optionals[1]->slot(), std::get<E>(variants[1]).slot(),
                                          pointers.back()->slot(), keyed.begin()->second.slot(),
                                          nested["a"][0].slot(), sorted[1].slot()));
  EXPECT_THAT(recorder.bare, ElementsAre(&key));
}

}  // namespace
}  // namespace gclab
