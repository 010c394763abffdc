// The plain array and the packed one.

#include <cstring>

#include "workloads/runtime/arrays.h"
#include "workloads/runtime/serialisation.h"

namespace gclab::runtime {
namespace {

constexpr size_t kMaxElements = size_t{1} << 31;

// The elements lie somewhere in `cells`, so that both ends can grow. The other cells are zero.
template <class Cell>
struct Elements : Object {
  static constexpr bool kPacked = std::is_same_v<Cell, int64_t>;

  static Elements* Of(Pmc* array) { return array->body<Elements>(); }
  static const PmcVtable& Vtable() { return (kPacked ? kPackedArrayType : kArrayType).type.pmc; }

  Cell& At(size_t index) { return (*cells.get())[first + index]; }
  size_t capacity() const { return cells ? cells->size() : 0; }

  static void Move(Mutator& m, Varray<Cell>* to, size_t at, Varray<Cell>* from, size_t start,
                   size_t count) {
    if constexpr (kPacked) {
      if (count != 0) std::memmove(to->data() + at, from->data() + start, count * sizeof(Cell));
    } else {
      m.CopyElements(to, at, from, start, count);
    }
  }
  void Zero(Mutator& m, size_t begin, size_t end) {
    for (size_t cell = begin; cell < end; ++cell) {
      if constexpr (kPacked) {
        (*cells.get())[cell] = 0;
      } else {
        m.Store(cells, cell, nullptr);
      }
    }
  }

  // Makes the cells its own, with room for `before` more elements and for `size` from the first.
  // The array is held, so this body stays put.
  void Reserve(Mutator& m, size_t before, size_t wanted) {
    if (!borrowed && before <= first && wanted <= capacity() - first) return;
    if (wanted > kMaxElements - std::min(before, kMaxElements))
      throw RuntimeError("index out of range: an array is past the limit of 2^31 elements");
    const size_t slack = borrowed ? 0 : size / 2 + 2;
    const size_t front = before == 0 ? 0 : before + slack;
    const auto larger = m.NewVarray<Cell>(front + std::max(wanted, size + slack));
    Move(m, larger.get(), front, cells.get(), first, size);
    if constexpr (!kPacked) {
      for (size_t index = 0; borrowed && index < size; ++index) Freeze(At(index));
    }
    m.Store(this, &Elements::cells, larger);
    first = front;
    borrowed = false;
  }

  static int64_t Packed(Pmc* value) {
    if (!HasType(value, kIntegerType)) ThrowWrongType(value, "a 64-bit integer for a packed array");
    return static_cast<int64_t>(value->value());
  }

  static Value Fetch(Runtime& rt, Pmc* array, size_t index) {
    Elements& self = *Of(array);
    if (index >= self.size) return nullptr;
    if constexpr (kPacked) {
      return NewInteger(rt, self.At(index));
    } else {
      if (self.borrowed) Freeze(self.At(index));
      return rt.m.Hold(self.At(index));
    }
  }

  static void Store(Runtime& rt, Pmc* array, size_t index, Pmc* value) {
    Elements& self = *Of(array);
    self.Reserve(rt.m, 0, index + 1);
    if constexpr (kPacked) {
      self.At(index) = Packed(value);
    } else {
      PutElement(rt, self.At(index).get(), value,
                 [&](Pmc* kept) { rt.m.Store(self.cells, self.first + index, kept); });
    }
    self.size = std::max(self.size, index + 1);
  }

  static void Resize(Runtime& rt, Pmc* array, size_t wanted) {
    Elements& self = *Of(array);
    self.Reserve(rt.m, 0, wanted);
    self.Zero(rt.m, self.first + wanted, self.first + self.size);
    self.size = wanted;
  }

  static bool Exists(Runtime& /*rt*/, Pmc* array, size_t index) {
    return index < Of(array)->size && (kPacked || static_cast<bool>(Of(array)->At(index)));
  }

  static void Erase(Runtime& rt, Pmc* array, size_t index) {
    Elements& self = *Of(array);
    if (index >= self.size) return;
    self.Reserve(rt.m, 0, 0);
    self.Zero(rt.m, self.first + index, self.first + index + 1);
    if (index + 1 != self.size) return;
    do {
      --self.size;
    } while (self.size != 0 && !Exists(rt, array, self.size - 1));
  }

  // Moves whichever side is shorter.
  static void Splice(Runtime& rt, Pmc* array, size_t at, size_t count,
                     std::span<const Arg> values) {
    for (const Arg value : values) {
      if constexpr (kPacked) Packed(value.get());
    }
    Elements& self = *Of(array);
    const size_t tail = self.size - at - count;
    const size_t added = values.size();
    const size_t size = self.size - count + added;
    const bool front = at < tail;
    self.Reserve(rt.m, front && added > count ? added - count : 0, front ? 0 : size);
    const size_t old_first = self.first;
    if (front) {
      self.first = self.first + count - added;
      Move(rt.m, self.cells.get(), self.first, self.cells.get(), old_first, at);
      self.Zero(rt.m, old_first, self.first);
    } else {
      Move(rt.m, self.cells.get(), old_first + at + added, self.cells.get(), old_first + at + count,
           tail);
      self.Zero(rt.m, old_first + size, old_first + self.size);
    }
    self.size = size;
    self.Zero(rt.m, self.first + at, self.first + at + added);
    for (size_t index = 0; index < added; ++index)
      Store(rt, array, at + index, values[index].get());
  }

  static void Write(Runtime& /*rt*/, Pmc* array, Writer& out) {
    out.Word(Of(array)->size);
    for (size_t index = 0; index < Of(array)->size; ++index) {
      if constexpr (kPacked) {
        out.Word(static_cast<uint64_t>(Of(array)->At(index)));
      } else {
        out.Ref(Of(array)->At(index));
      }
    }
  }

  static void Read(Runtime& rt, Pmc* blank, Reader& in) {
    const size_t count = in.Count();
    const auto read = rt.m.NewVarray<Cell>(count);
    for (size_t index = 0; index < count; ++index) {
      if constexpr (kPacked) {
        (*read)[index] = static_cast<int64_t>(in.Word());
      } else {
        rt.m.Store(read, index, in.OptionalRef(Kind::kValue));
      }
    }
    rt.m.Become(blank, Vtable(), rt.m.New<Elements>(read, size_t{0}, count).get());
  }

  static Value Copy(Runtime& rt, Pmc* array) {
    Elements& self = *Of(array);
    self.borrowed = true;
    return rt.m.NewPmc(Vtable(),
                       rt.m.New<Elements>(rt.m.Hold(self.cells), self.first, self.size, true));
  }

  static constexpr ArrayType Type(const char* name) {
    return {{{name}, IdFor(Kind::kArray, kPacked ? 1 : 0), Write, Read},
            Fetch,
            Store,
            [](Runtime&, Pmc* array) { return Of(array)->size; },
            Resize,
            [](Runtime& rt, Pmc* array, size_t wanted) { Of(array)->Reserve(rt.m, 0, wanted); },
            Exists,
            Erase,
            Splice};
  }

  Field<Varray<Cell>> cells;
  size_t first;
  size_t size;
  bool borrowed;  // Another array may have the same cells.
  static constexpr auto kShape = Fields(&Elements::cells);
};

using Plain = Elements<Field<Pmc>>;
using Packed = Elements<int64_t>;

}  // namespace

constinit const ArrayType kArrayType = Plain::Type("ARRAY");
constinit const ArrayType kPackedArrayType = Packed::Type("packed ARRAY");

const bool kArrayTypesAdded = AddType(kArrayType.type) && AddType(kPackedArrayType.type);

Value NewArray(Runtime& rt, std::initializer_list<Arg> values) {
  Value array = rt.m.NewPmc(kArrayType.type.pmc, rt.m.New<Plain>());
  if (values.size() != 0) Extend(rt, array, values.size());
  for (const Arg value : values) Push(rt, array, value);
  return array;
}

Value NewPackedArray(Runtime& rt) {
  return rt.m.NewPmc(kPackedArrayType.type.pmc, rt.m.New<Packed>());
}

Value CopyArray(Runtime& rt, Arg array) {
  const HeldAs<ArrayType> held(rt.m, array);
  if (HasType(array, kArrayType)) return Plain::Copy(rt, array.get());
  if (HasType(array, kPackedArrayType)) return Packed::Copy(rt, array.get());
  Value copy = NewArray(rt);
  for (int64_t index = 0; index < static_cast<int64_t>(SizeOfArray(rt, array)); ++index)
    Push(rt, copy, Fetch(rt, array, index));
  return copy;
}

}  // namespace gclab::runtime
