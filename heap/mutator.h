#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "heap/local.h"
#include "heap/thread.h"
#include "shapes/errors.h"
#include "shapes/shape_of.h"
#include "shapes/slots.h"

namespace gclab {

// A thread's typed access to the heap, with the handles of one root style. Whatever allocates may
// collect, so it takes references only as Locals; nothing else here polls.
template <RootStyle kStyle, class Base>
class BasicMutator : public Base {
 public:
  static constexpr RootStyle kRootStyle = kStyle;

  using Base::Base;

  // An aggregate's members are given in order, with a Local for each Field; the rest are zero.
  // Any other type has a constructor that takes a Birth and then the arguments, with an Initial for
  // each Local. A constructor that takes a Birth and a Mutator& gets its arguments as they are, and
  // may allocate: the object is pinned and zeroed, and is scanned meanwhile.
  template <std::derived_from<Object> T, class... Arguments>
  [[gnu::always_inline]] Local<T, kStyle> New(Arguments&&... arguments) {
    using Traits = TraitsOf<T>;
    static_assert(!IsVarray<T>, "use NewVarray");
    static_assert(!(std::is_convertible_v<Arguments, const Object*> || ...) ||
                      (std::is_null_pointer_v<std::remove_cvref_t<Arguments>> || ...),
                  "a raw pointer would not survive the allocation: pass a Local");
    void* memory =
        this->Allocate(Traits::kSize, Traits::kImmobile ? kImmobile : kMovable, Traits::kContents);
    const Birth birth = BirthOf(kHeaderOf<T>);
    if constexpr (!std::is_aggregate_v<T> &&
                  std::is_constructible_v<T, Birth, Mutator&, Arguments...>) {
      this->ConstructPinned(memory, birth.header, Traits::kSize, [&] {
        new (memory) T(birth, AsPlain(), std::forward<Arguments>(arguments)...);
      });
    } else {
      const std::array<Object*, sizeof...(Arguments)> given = {CountedBy(arguments)...};
      try {
        Construct<T>(memory, birth, Pass(std::forward<Arguments>(arguments))...);
      } catch (...) {
        for (Object* target : given) this->template Release<kStyle>(target);
        this->Abandon(new (memory) Object(birth), Traits::kSize);
        throw;
      }
    }
    if constexpr (Traits::kSpecial) this->RegisterSpecial(static_cast<T*>(memory));
    return {*this, static_cast<T*>(memory)};
  }

  // `used` value-initialised elements, with room for `capacity`.
  template <class E>
  Local<Varray<E>, kStyle> NewVarray(size_t used, size_t capacity) {
    static_assert(std::is_nothrow_default_constructible_v<E>);
    Varray<E>* array = AllocateVarray<E>(used, capacity);
    std::uninitialized_value_construct_n(array->data(), used);
    if constexpr (TraitsOf<Varray<E>>::kSpecial) this->RegisterSpecial(array);
    return {*this, array};
  }
  template <class E>
  Local<Varray<E>, kStyle> NewVarray(size_t used) {
    return NewVarray<E>(used, used);
  }
  // Plain data that the caller is about to overwrite.
  template <class E>
    requires std::is_trivial_v<E>
  Local<Varray<E>, kStyle> NewUnfilledVarray(size_t used) {
    return {*this, AllocateVarray<E>(used, used)};
  }

  // A zeroed object of a shape made at run time. `elements` is for a varray.
  template <class T = Object>
  Local<T, kStyle> NewShaped(ShapeId shape, size_t elements = 0) {
    const Layout& layout = layout_table[shape];
    const size_t size = Thread::VarrayBytes(layout, elements, elements);
    void* memory = this->Allocate(size, MobilityOf(layout), layout.contents);
    std::memset(memory, 0, size);
    const Birth birth = BirthOf(header::For(shape));
    Object* object = layout.element_size == 0 ? new (memory) Object(birth)
                                              : new (memory) VarrayBase(birth, elements, elements);
    if (layout.Is(Layout::kImmobile)) {
      const Shape& full = ShapeWithId(shape);
      if (full.finalise != nullptr || full.destroy != nullptr) this->RegisterSpecial(object);
    }
    return {*this, object};
  }

  // The vtable must outlive the heap.
  [[gnu::always_inline]] Local<Pmc, kStyle> NewPmc(const PmcVtable& vtable, uint64_t value = 0) {
    void* memory = this->Allocate(sizeof(Pmc), kImmobile, Layout::kPlain);
    return Finish(new (memory) Pmc(BirthOf(Pmc::kValueHeader), vtable, value));
  }
  template <class L>
    requires kIsLocal<std::remove_cvref_t<L>>
  [[gnu::always_inline]] Local<Pmc, kStyle> NewPmc(const PmcVtable& vtable, L&& body) {
    void* memory = this->Allocate(sizeof(Pmc), kImmobile, Layout::kPlain);
    return Finish(new (memory) Pmc(BirthOf(Pmc::kBodyHeader), vtable, Take(std::forward<L>(body))));
  }

  template <class K, class V, RootStyle kKeyStyle, RootStyle kValueStyle>
  Local<Ephemeron, kStyle> NewEphemeron(const Local<K, kKeyStyle>& key,
                                        const Local<V, kValueStyle>& value) {
    if (!key && value) throw MisuseError("an ephemeron with a value needs a key");
    void* memory = this->Allocate(sizeof(Ephemeron), kImmobile, Layout::kLeaf);
    auto* ephemeron =
        new (memory) Ephemeron{Object(BirthOf(Ephemeron::kHeader)), key.get(), Take(value)};
    Local<Ephemeron, kStyle> result(*this, ephemeron);
    this->RegisterSpecial(ephemeron);
    return result;
  }
  template <class T, RootStyle kTargetStyle>
  Local<Ephemeron, kStyle> NewWeak(const Local<T, kTargetStyle>& target) {
    return NewEphemeron(target, Local<Object, kStyle>());
  }

  // The target of a weak reference, or an ephemeron's key. Null once it has died.
  template <class T = Object, Reference R>
  Local<T, kStyle> KeyOf(const R& ephemeron) {
    return {*this, this->ReadWeak(Raw(ephemeron), &Ephemeron::key)};
  }
  template <class T = Object, Reference R>
  Local<T, kStyle> ValueOf(const R& ephemeron) {
    return {*this, this->ReadWeak(Raw(ephemeron), &Ephemeron::value)};
  }

  // True once the key is known to have died. Unlike a read, this never keeps the key alive.
  template <Reference R>
  bool Expired(const R& ephemeron) const {
    return ReadSlot(&Raw(ephemeron)->key) == nullptr;
  }

  // Makes a pointer, Field, Edge or Root good across polls.
  template <Reference R>
  [[gnu::always_inline]] Local<TargetOf<R>, kStyle> Hold(const R& reference) {
    Object* target = Raw(reference);
    this->template Retain<kStyle>(target);
    return {*this, target};
  }

  // m.Store(node, &Node::left, child)
  template <Reference H, class Owner, class T, class V>
  [[gnu::always_inline]] void Store(const H& holder, Field<T> Owner::* member, const V& value) {
    StoreInto(holder, Raw(holder)->*member, value);
  }
  // m.Store(array, 7, child)
  template <Reference H, class V>
  [[gnu::always_inline]] void Store(const H& array, size_t index, const V& value) {
    StoreInto(array, (*Raw(array))[index], value);
  }
  // For a field that is nested inside `holder`. Neither argument may allocate.
  template <Reference H, class T, class V>
  [[gnu::always_inline]] void StoreInto(const H& holder, Field<T>& field, const V& value) {
    T* target = nullptr;
    if constexpr (!std::is_null_pointer_v<V>) target = Raw(value);
    this->template Write<kStyle>(Raw(holder), field.slot(), target);
  }

  // Changes how many elements are used, within the capacity. New ones are value-initialised.
  template <Reference R>
  void Resize(const R& reference, size_t used) {
    auto* array = Raw(reference);
    using Element = typename TargetOf<R>::Element;
    static_assert(!HasScanner<Element>, "a varray of custom-scanned elements keeps its size");
    Thread::VarrayBytes(LayoutOf(array), used, array->capacity());
    for (size_t index = array->size(); index < used; ++index) {
      if constexpr (kIsField<Element>) {
        WriteSlot(array->data()[index].slot(), nullptr);
      } else {
        new (array->data() + index) Element();
      }
    }
    for (size_t index = used; index < array->size(); ++index) {
      Element* element = array->data() + index;
      for (const uint32_t offset : ShapeOf(array).element_references) {
        this->template Write<kStyle>(array, At<Object*>(AddressOf(element) + offset), nullptr);
      }
      std::destroy_at(element);
    }
    Thread::SetSize(array, used);
  }

  // Copies references between varrays, or within one, as memmove would.
  template <Reference To, Reference From>
  void CopyElements(const To& to, size_t at, const From& from, size_t first, size_t count) {
    if (count == 0) return;
    auto& target = *Raw(to);
    auto& source = *Raw(from);
    static_assert(std::derived_from<typename TargetOf<From>::Element::Target,
                                    typename TargetOf<To>::Element::Target>);
    Object** into = target[at].slot();
    Object** out_of = source[first].slot();
    if (count > target.size() - at) ThrowOutOfRange(at + count - 1, target.size());
    if (count > source.size() - first) ThrowOutOfRange(first + count - 1, source.size());
    if (!this->NeedsBarrier(&target) && !this->template counts<kStyle>()) {
      std::memmove(static_cast<void*>(into), static_cast<void*>(out_of), count * kGranule);
      return;
    }
    for (size_t step = 0; step < count; ++step) {
      const size_t index = AddressOf(into) < AddressOf(out_of) ? step : count - 1 - step;
      this->template Write<kStyle>(&target, into + index, out_of[index]);
    }
  }

 private:
  template <class Plain = Mutator>
  Plain& AsPlain() {
    return static_cast<Plain&>(*this);
  }

  Birth BirthOf(uint64_t word) const {
    return {this->template counts<kStyle>() ? word + header::kOneCount : word};
  }

  // Returns a Local's target with a count for its new holder.
  template <class L>
  [[gnu::always_inline]] Object* Take(L&& local) {
    if constexpr (std::is_reference_v<L> || std::is_const_v<L>) {
      this->template Retain<kStyle>(local.get());
      return local.get();
    } else {
      return local.handle_.Steal();
    }
  }

  // What Pass would take a count of.
  template <class Argument>
  [[gnu::always_inline]] Object* CountedBy(const Argument& argument) const {
    if constexpr (kIsLocal<Argument>) {
      if (this->template counts<kStyle>()) return argument.get();
    }
    return nullptr;
  }

  template <class Argument>
  [[gnu::always_inline]] decltype(auto) Pass(Argument&& argument) {
    using Plain = std::remove_cvref_t<Argument>;
    if constexpr (kIsLocal<Plain>) {
      return Thread::InitialOf<TargetOf<Plain>>(Take(std::forward<Argument>(argument)));
    } else {
      return std::forward<Argument>(argument);
    }
  }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  template <class T, class... Arguments>
  [[gnu::always_inline]] static void Construct(void* memory, Birth birth, Arguments&&... values) {
    if constexpr (std::is_aggregate_v<T>) {
      new (memory) T{Object(birth), std::forward<Arguments>(values)...};
    } else {
      new (memory) T(birth, std::forward<Arguments>(values)...);
    }
  }
#pragma GCC diagnostic pop

  template <class E>
  [[gnu::always_inline]] Varray<E>* AllocateVarray(size_t used, size_t capacity) {
    using Traits = TraitsOf<Varray<E>>;
    constexpr Layout kSizes = {0, 0, sizeof(Varray<E>), sizeof(E), 0, Traits::kContents};
    void* memory = this->Allocate(Thread::VarrayBytes(kSizes, used, capacity),
                                  Traits::kImmobile ? kImmobile : kMovable, Traits::kContents);
    return new (memory) Varray<E>(BirthOf(kHeaderOf<Varray<E>>), used, capacity);
  }

  [[gnu::always_inline]] Local<Pmc, kStyle> Finish(Pmc* pmc) {
    if (pmc->vtable().destroy != nullptr) [[unlikely]]
      this->RegisterSpecial(pmc);
    return {*this, pmc};
  }
};

// What ordinary code uses. It is compiled once, and its handles test the root style as they run.
class Mutator : public BasicMutator<RootStyle::kAny, Thread> {
 public:
  using BasicMutator::BasicMutator;
};

// What every mutator really is. Hot code takes it as a template parameter, through WithStyle.
template <RootStyle kStyle>
class StyledMutator final : public BasicMutator<kStyle, Mutator> {
 public:
  using BasicMutator<kStyle, Mutator>::BasicMutator;
};

// Calls `body(auto& mutator)`, which is compiled once for each root style.
template <class Body>
decltype(auto) WithStyle(Mutator& mutator, Body&& body) {
  switch (mutator.style()) {
    case RootStyle::kConservative:
      return body(static_cast<StyledMutator<RootStyle::kConservative>&>(mutator));
    case RootStyle::kPrecise:
      return body(static_cast<StyledMutator<RootStyle::kPrecise>&>(mutator));
    default:
      return body(static_cast<StyledMutator<RootStyle::kCounted>&>(mutator));
  }
}

}  // namespace gclab
