// Puts a heap object in front of a C struct, and another in front of each of its elements.

#include "harness/validation/c_types.h"

#include <map>
#include <optional>

#include "harness/validation/validate.h"

namespace gclab {
namespace {

struct Proxy : Object {
  gclab_value value;
  Field<Proxy> child;
  static constexpr auto kShape = Fields(&Proxy::child);
};

struct Box : Object {
  void* self;
  static constexpr bool kPinned = true;
};

// Of the one trial in this process.
struct Foreign {
  const gclab_type* type = nullptr;
  Mutator* mutator = nullptr;
  Box* box = nullptr;
  Scanner* scanner = nullptr;
  std::map<void*, Proxy*> proxies;
  std::optional<Edit> lock;

  void* Decode(gclab_value value) const {
    return type->decode != nullptr ? type->decode(value) : At(value);
  }
  // For a value that is no element, its address.
  Object* ProxyFor(gclab_value value) const {
    void* address = Decode(value);
    const auto found = proxies.find(address);
    return found != proxies.end() ? found->second : static_cast<Object*>(address);
  }
  void Note(Object* added, Object* removed) const {
    Edit edit(*mutator, box);
    edit.Add(added);
    edit.Remove(removed);
  }
};
Foreign foreign;

void ScanBox(Object* box, Scanner& scanner) {
  if (static_cast<Box*>(box)->self == nullptr) return;
  foreign.scanner = &scanner;
  foreign.type->mark(static_cast<Box*>(box)->self);
  foreign.scanner = nullptr;
}

void FinaliseBox(Object* box, Mutator& /*mutator*/) {
  void*& self = static_cast<Box*>(box)->self;
  if (foreign.type->destroy != nullptr) foreign.type->destroy(self);
  self = nullptr;
}

Local<Object> NewBox(const gclab_type& type, Mutator& m) {
  auto box = m.NewShaped<Box>(RegisterShape({.name = type.name,
                                             .size = sizeof(Box),
                                             .scan = type.mark != nullptr ? ScanBox : nullptr,
                                             .finalise = FinaliseBox}));
  foreign.type = &type;
  foreign.mutator = &m;
  foreign.box = box.get();
  box->self = type.create();
  return box->self == nullptr ? nullptr : box;
}

Local<Proxy> NewProxy(Mutator& m, const Local<Proxy>& child) {
  auto proxy = m.New<Proxy>(gclab_value{0}, child);
  proxy->Set(header::kPinned);
  const auto make = foreign.type->make_element;
  proxy->value = make != nullptr ? make(child ? child->value : 0) : AddressOf(proxy.get());
  void* address = foreign.Decode(proxy->value);
  if (address == nullptr || !foreign.proxies.emplace(address, proxy.get()).second) {
    throw UsageError("`make_element` must return a new reference each time, not an immediate");
  }
  return proxy;
}

gclab_entry EntryOf(const TypeRecipe::At& at) {
  return {at.item ? static_cast<Proxy*>(at.item.get())->value : 0, at.index, at.key, at.choice};
}

decltype(TypeRecipe::change) Forward(void (*action)(void*, gclab_entry)) {
  if (action == nullptr) return {};
  return [action](TypeRecipe::At& at) { action(foreign.box->self, EntryOf(at)); };
}

TypeRecipe RecipeFor(const gclab_type& type) {
  TypeRecipe recipe = {{.name = type.name != nullptr ? type.name : "(unnamed)",
                        .capacity = type.capacity != 0 ? type.capacity : kUnbounded,
                        .element =
                            [&type](Mutator& m) {
                              return NewProxy(
                                  m, type.make_element != nullptr ? NewProxy(m, {}) : nullptr);
                            },
                        .borrow = Forward(type.borrow),
                        .change = Forward(type.change)},
                       true,
                       type.has_barrier,
                       type.has_lock};
  if (type.create != nullptr && type.name != nullptr) {
    recipe.create = [&type](Mutator& m) { return NewBox(type, m); };
  }
  if (type.insert != nullptr) {
    recipe.insert = [&type](TypeRecipe::At& at) {
      type.insert(foreign.box->self, EntryOf(at));
      if (!type.has_barrier) foreign.Note(at.item.get(), nullptr);
    };
  }
  if (type.remove != nullptr) {
    recipe.remove = [&type](TypeRecipe::At& at) {
      Object* item = foreign.ProxyFor(type.remove(foreign.box->self, EntryOf(at)));
      if (!type.has_barrier) foreign.Note(nullptr, item);
      return at.m.Hold(item);
    };
  }
  recipe.foreign_memory = [&type](Object* holder) {
    const uintptr_t self = holder == foreign.box ? AddressOf(foreign.box->self) : 0;
    return Range{self, self == 0 ? 0 : self + type.size};
  };
  recipe.words_for = [](Object* target) -> std::vector<uintptr_t> {
    if (!Is<Proxy>(target)) return {};
    const gclab_value value = static_cast<Proxy*>(target)->value;
    return {value, AddressOf(foreign.Decode(value))};
  };
  return recipe;
}

}  // namespace

Validation Validate(const gclab_type& type, uint64_t seed) {
  return Validate(RecipeFor(type), seed);
}

}  // namespace gclab

using gclab::foreign;

void gclab_mark(gclab_value value) {
  if (foreign.scanner != nullptr) foreign.scanner->Bare(foreign.ProxyFor(value));
}

void gclab_barrier(gclab_value added, gclab_value removed) {
  if (foreign.box == nullptr || !foreign.type->has_barrier) return;
  foreign.Note(added == 0 ? nullptr : foreign.ProxyFor(added),
               removed == 0 ? nullptr : foreign.ProxyFor(removed));
}

void gclab_lock() {
  if (foreign.box != nullptr) foreign.lock.emplace(*foreign.mutator, foreign.box);
}

void gclab_unlock() { foreign.lock.reset(); }

void gclab_safepoint(void* self) {
  if (foreign.box == nullptr) return;
  if (foreign.box->self == nullptr) foreign.box->self = self;
  foreign.mutator->Poll();
}

void gclab_register_type(const gclab_type* type) { gclab::Types().Add(gclab::RecipeFor(*type)); }
