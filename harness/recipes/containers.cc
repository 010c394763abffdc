// Recipes for each container that Trace or the Judy scanners serve.

#include <deque>
#include <list>
#include <map>
#include <unordered_map>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "harness/recipes/built_in.h"
#include "harness/validation/recipe.h"
#include "shapes/judy.h"

namespace gclab {
namespace {

using Item = Edge<Object>;

template <class Container>
struct Holder : Object {
  Holder(Birth birth, Mutator& m) : Object(birth), items(Empty(m)) {}
  void Scan(Scanner& scanner) { Trace(scanner, items); }

  Container Empty(Mutator& m) {
    if constexpr (std::uses_allocator_v<Container, Owned<std::byte>>) {
      return Container(typename Container::allocator_type(OwnedBy(m, this)));
    } else {
      return {};
    }
  }

  Container items;
};

// Takes the element that `erase` returns out of the object.
template <class Erase>
Local<Object> TakeOut(auto& at, Erase erase) {
  Edit edit(at.m, at.self);
  const auto gone = erase(at.self->items);
  auto item = at.m.Hold(gone);
  edit.Remove(gone);
  return item;
}

template <class Sequence>
void AddSequence(const char* name) {
  const auto somewhere = [](auto& items, unsigned choice, size_t places) {
    const size_t index = choice % 4 == 0 ? 0 : choice % 4 == 1 ? choice % places : places - 1;
    return std::next(items.begin(), static_cast<ptrdiff_t>(index));
  };
  RegisterType(Recipe<Holder<Sequence>>{
      .name = name,
      .insert =
          [=](auto& at) {
            Edit edit(at.m, at.self);
            auto& items = at.self->items;
            items.insert(somewhere(items, at.choice, items.size() + 1), edit.Add(at.item));
          },
      .remove =
          [=](auto& at) {
            return TakeOut(at, [&](auto& items) {
              const auto place = somewhere(items, at.choice, items.size());
              const Item item = *place;
              items.erase(place);
              return item;
            });
          },
      .change =
          [](auto& at) {
            const Edit edit(at.m, at.self);
            std::reverse(at.self->items.begin(), at.self->items.end());
            if constexpr (std::ranges::random_access_range<Sequence>)
              at.self->items.shrink_to_fit();
          }});
}

template <class Map>
void AddMap(const char* name) {
  RegisterType(Recipe<Holder<Map>>{
      .name = name,
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            at.self->items.emplace(at.key, edit.Add(at.item));
          },
      .remove =
          [](auto& at) {
            return TakeOut(at, [&](auto& items) { return items.extract(at.key).mapped(); });
          },
      .find = [](auto& at) { return at.m.Hold(at.self->items.at(at.key)); },
      .change =
          [](auto& at) {
            const Edit edit(at.m, at.self);
            if constexpr (requires(Map& map) { map.rehash(0); }) at.self->items.rehash(at.choice);
          }});
}

// `wrap(item, use)` fills the container, and `unwrap` finds the item in it.
template <class Single>
void AddSingle(const char* name, auto wrap, auto unwrap) {
  RegisterType(Recipe<Holder<Single>>{.name = name,
                                      .capacity = 1,
                                      .insert =
                                          [=](auto& at) {
                                            Edit edit(at.m, at.self);
                                            at.self->items = wrap(edit.Add(at.item), at);
                                          },
                                      .remove =
                                          [=](auto& at) {
                                            return TakeOut(at, [&](auto& items) {
                                              return unwrap(std::exchange(items, {}));
                                            });
                                          }});
}

void AddKeySet() {
  RegisterType(Recipe<Holder<absl::flat_hash_set<Key<Object>>>>{
      .name = "absl::flat_hash_set of Keys",
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            at.self->items.insert(edit.AddBare(at.item));
          },
      .remove =
          [](auto& at) {
            return TakeOut(at,
                           [&](auto& items) { return items.extract(Key(at.item.get())).value(); });
          }});
}

template <void (*kTrace)(Scanner&, Pcvoid_t), Word_t (*kFree)(PPvoid_t, PJError_t)>
struct JudyHolder : Object {
  explicit JudyHolder(Birth birth) : Object(birth) {}
  ~JudyHolder() { kFree(&items, PJE0); }
  void Scan(Scanner& scanner) const { kTrace(scanner, items); }

  Pvoid_t items = nullptr;
};

void AddJudyArrays() {
  RegisterType(Recipe<JudyHolder<TraceJudyValues, JudyLFreeArray>>{
      .name = "JudyL values",
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            *JudyLIns(&at.self->items, at.key, PJE0) = edit.Add(at.item).get();
          },
      .remove =
          [](auto& at) {
            return TakeOut(at, [&](Pvoid_t& items) {
              auto* item = static_cast<Object*>(*JudyLGet(items, at.key, PJE0));
              JudyLDel(&items, at.key, PJE0);
              return item;
            });
          }});
  const auto remove_index_with = [](auto erase) {
    return [erase](auto& at) {
      return TakeOut(at, [&](Pvoid_t& items) {
        return erase(&items, AddressOf(at.item.get()), PJE0) == 1 ? at.item.get() : nullptr;
      });
    };
  };
  RegisterType(Recipe<JudyHolder<TraceJudyIndexes, JudyLFreeArray>>{
      .name = "JudyL indexes",
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            *JudyLIns(&at.self->items, AddressOf(edit.AddBare(at.item).get()), PJE0) = At(at.key);
          },
      .remove = remove_index_with(JudyLDel)});
  RegisterType(Recipe<JudyHolder<TraceJudySet, Judy1FreeArray>>{
      .name = "Judy1",
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            Judy1Set(&at.self->items, AddressOf(edit.AddBare(at.item).get()), PJE0);
          },
      .remove = remove_index_with(Judy1Unset)});
}

}  // namespace

void RegisterContainerTypes() {
  using Pair = std::pair<const uintptr_t, Item>;
  using Hash = std::hash<uintptr_t>;
  AddSequence<std::vector<Item, Owned<Item>>>("std::vector");
  AddSequence<std::deque<Item, Owned<Item>>>("std::deque");
  AddSequence<std::list<Item, Owned<Item>>>("std::list");
  AddMap<std::map<uintptr_t, Item, std::less<>, Owned<Pair>>>("std::map");
  AddMap<std::unordered_map<uintptr_t, Item, Hash, std::equal_to<>, Owned<Pair>>>(
      "std::unordered_map");
  AddMap<absl::flat_hash_map<uintptr_t, Item>>("absl::flat_hash_map");
  AddMap<absl::btree_map<uintptr_t, Item>>("absl::btree_map");
  const auto dereference = [](const auto& items) { return *items; };
  AddSingle<std::optional<Item>>(
      "std::optional", [](Item item, const Place&) { return item; }, dereference);
  AddSingle<std::unique_ptr<Item>>(
      "std::unique_ptr", [](Item item, const Place&) { return std::make_unique<Item>(item); },
      dereference);
  using Arms = std::variant<uintptr_t, Item, std::pair<uintptr_t, Item>>;
  AddSingle<Arms>(
      "std::variant",
      [](Item item, const Place& place) {
        return place.choice % 2 == 0 ? Arms(item) : Arms(std::pair(place.key, item));
      },
      [](const Arms& arms) {
        return arms.index() == 1 ? std::get<1>(arms) : std::get<2>(arms).second;
      });
  AddKeySet();
  AddJudyArrays();
}

}  // namespace gclab
