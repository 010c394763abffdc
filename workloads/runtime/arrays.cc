// What any array can do, through its vtable.

#include "workloads/runtime/arrays.h"

#include "absl/strings/str_format.h"

namespace gclab::runtime {
namespace {

class HeldArray : public HeldAs<ArrayType> {
 public:
  HeldArray(Runtime& rt, Arg array) : HeldAs(rt.m, array), rt_(rt), array_(array.get()) {}

  int64_t size() const { return static_cast<int64_t>((*this)->size(rt_, array_)); }
  std::optional<size_t> Find(int64_t index) const {
    if (index < 0) index += size();
    return index < 0 ? std::nullopt : std::optional(static_cast<size_t>(index));
  }
  size_t Require(int64_t index) const {
    if (const auto found = Find(index)) return *found;
    throw RuntimeError(absl::StrFormat(
        "index out of range: %d is before the start of an array of %d", index, size()));
  }
  Value Take(size_t index) const {
    Value value = detail::Frozen(rt_, (*this)->fetch(rt_, array_, index));
    (*this)->splice(rt_, array_, index, 1, {});
    return value;
  }

 private:
  Runtime& rt_;
  Pmc* array_;
};

constexpr ScalarType kArrayElementType = {
    .type = {{"array element"}, IdFor(Kind::kScalar, 1)},
    .fetch =
        [](Runtime& rt, Pmc* self) {
          return Fetch(rt, self->body<Pmc>(), static_cast<int64_t>(self->flags()));
        },
    .store =
        [](Runtime& rt, Pmc* self, Pmc* value) {
          Store(rt, self->body<Pmc>(), static_cast<int64_t>(self->flags()), value);
        },
};

const bool kArrayElementTypeAdded = AddType(kArrayElementType.type);

}  // namespace

Value Fetch(Runtime& rt, Arg array, int64_t index) {
  const HeldArray held(rt, array);
  const auto found = held.Find(index);
  return found ? detail::Frozen(rt, held->fetch(rt, array.get(), *found)) : nullptr;
}

void Store(Runtime& rt, Arg array, int64_t index, Arg value) {
  {
    const Value borrowed = detail::Borrow(rt, value);
    const HeldArray held(rt, array);
    held->store(rt, array.get(), held.Require(index), borrowed.get());
  }
  rt.m.Poll();
}

void Update(Runtime& rt, Arg array, int64_t index, Op op, Arg right) {
  {
    const Value operand = detail::Borrow(rt, right);
    const HeldArray held(rt, array);
    const size_t place = held.Require(index);
    const Value current = detail::Strengthen(rt, held->fetch(rt, array.get(), place));
    detail::ApplyAndStore(rt, op, current.get(), operand.get(), current.get(),
                          [&](Pmc* result) { held->store(rt, array.get(), place, result); });
  }
  rt.m.Poll();
}

size_t SizeOfArray(Runtime& rt, Arg array) { return HeldArray(rt, array)->size(rt, array.get()); }

void Resize(Runtime& rt, Arg array, size_t size) {
  HeldArray(rt, array)->resize(rt, array.get(), size);
  rt.m.Poll();
}

void Extend(Runtime& rt, Arg array, size_t capacity) {
  HeldArray(rt, array)->extend(rt, array.get(), capacity);
}

bool Exists(Runtime& rt, Arg array, int64_t index) {
  const HeldArray held(rt, array);
  const auto found = held.Find(index);
  return found && held->exists(rt, array.get(), *found);
}

void Delete(Runtime& rt, Arg array, int64_t index) {
  {
    const HeldArray held(rt, array);
    if (const auto found = held.Find(index)) held->erase(rt, array.get(), *found);
  }
  rt.m.Poll();
}

Value Splice(Runtime& rt, Arg array, int64_t offset, int64_t length, std::span<const Arg> values) {
  PmcStack fetched;
  std::vector<Arg> inserted;
  for (const Arg value : values) {
    fetched.Push(rt.m, Fetch(rt, value));
    inserted.emplace_back(fetched[inserted.size()]);
  }
  Value removed = NewArray(rt);
  const HeldArray held(rt, array);
  const int64_t first = std::min(static_cast<int64_t>(held.Require(offset)), held.size());
  const int64_t rest = held.size() - first;
  const int64_t count = std::clamp<int64_t>(length < 0 ? rest + length : length, 0, rest);
  for (int64_t index = first; index < first + count; ++index)
    Push(rt, removed, Fetch(rt, array, index));
  held->splice(rt, array.get(), static_cast<size_t>(first), static_cast<size_t>(count), inserted);
  return removed;
}

void Push(Runtime& rt, Arg array, Arg value) {
  const Value borrowed = detail::Borrow(rt, value);
  const HeldArray held(rt, array);
  held->store(rt, array.get(), held->size(rt, array.get()), borrowed.get());
}

Value Pop(Runtime& rt, Arg array) {
  const HeldArray held(rt, array);
  return held.size() == 0 ? nullptr : held.Take(static_cast<size_t>(held.size() - 1));
}

Value Shift(Runtime& rt, Arg array) {
  const HeldArray held(rt, array);
  return held.size() == 0 ? nullptr : held.Take(0);
}

void Unshift(Runtime& rt, Arg array, Arg value) {
  const Value fetched = Fetch(rt, value);
  const Arg inserted = fetched;
  HeldArray(rt, array)->splice(rt, array.get(), 0, 0, {&inserted, 1});
}

Value ElementOf(Runtime& rt, Arg array, int64_t index) {
  const size_t place = HeldArray(rt, array).Require(index);
  Value element = rt.m.NewPmc(kArrayElementType.type.pmc, rt.m.Hold(array));
  element->flags() = place;
  return element;
}

}  // namespace gclab::runtime
