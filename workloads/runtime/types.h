#pragma once

// The vtables of the runtime. A slot assumes that its caller holds the PMC, and that may be left
// null where its comment gives a default.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "heap/gclab.h"

namespace gclab::runtime {

class Call;
class Reader;
class Runtime;
class Writer;
struct Key;
struct Match;
struct Number;

// A wrong operation. The heap, and every operand, is left sound.
class RuntimeError : public Error {
 public:
  using Error::Error;
};

// Any PMC of the runtime. Null is undef.
using Value = Local<Pmc>;

// A PMC as an argument. PMCs never move, so its address serves for as long as the caller keeps it.
class Arg {
 public:
  Arg() = default;
  Arg(std::nullptr_t) {}
  template <Reference R>
    requires std::same_as<TargetOf<R>, Pmc>
  Arg(const R& reference) : pmc_(Raw(reference)) {}

  Pmc* get() const { return pmc_; }
  Pmc* operator->() const { return pmc_; }
  explicit operator bool() const { return pmc_ != nullptr; }

 private:
  Pmc* pmc_ = nullptr;
};

enum class Kind : uint8_t {
  kValue,
  kScalar,
  kArray,
  kHash,
  kHandle,
  kCode,
  kRegexp,
  kPackage,
  kContainer
};

// Serialised values hold these, so a type keeps its number for good. Those below 256 are taken.
using TypeId = uint32_t;
constexpr TypeId IdFor(Kind kind, uint32_t number) {
  return number << 8 | static_cast<uint8_t>(kind);
}
constexpr Kind KindIn(TypeId id) { return static_cast<Kind>(id & 0xff); }

// The first member of every vtable below.
struct Type {
  PmcVtable pmc;
  TypeId id;
  // Without these, the type cannot be serialised. `read` makes a blank PMC Become one of the type;
  // the PMCs that it is given may still be blank, so it only stores them.
  void (*write)(Runtime&, Pmc* self, Writer&) = nullptr;
  void (*read)(Runtime&, Pmc* blank, Reader&) = nullptr;
  // Runs once the whole graph has been read.
  void (*revive)(Runtime&, Pmc* self) = nullptr;
};

// A value may have several at once.
enum Representation : uint8_t {
  kAsInteger = 1U << 0,
  kAsDouble = 1U << 1,
  kAsBigInteger = 1U << 2,
  kAsBigFloat = 1U << 3,
  kAsString = 1U << 4,
  kAsReference = 1U << 5,
};

enum class Op : uint8_t {
  // clang-format off
  kAdd, kSubtract, kMultiply, kDivide, kModulo,
  kAnd, kOr, kXor, kShiftLeft, kShiftRight,
  kEqual, kUnequal, kLess, kAtMost, kGreater, kAtLeast, kCompare,
  kStringEqual, kStringUnequal, kStringLess, kStringAtMost, kStringGreater, kStringAtLeast, kStringCompare,
  kConcatenate, kRepeat,
  // These have one operand.
  kIncrement, kDecrement, kComplement, kNot,
  // clang-format on
};

struct ValueType {
  static constexpr Kind kKind = Kind::kValue;

  Type type;
  unsigned (*representations)(Pmc* self) = nullptr;  // Default: none.
  Number (*number)(Runtime&, Pmc* self) = nullptr;   // Default: its address.
  Value (*string)(Runtime&, Pmc* self) = nullptr;    // Default: its type and address.
  bool (*boolean)(Runtime&, Pmc* self) = nullptr;    // Default: true.
  Value (*dereference)(Runtime&, Pmc* self, Kind wanted) = nullptr;  // Default: an error.
  Value (*package)(Runtime&, Pmc* self) = nullptr;                   // Default: none.
  // Overloads an operator. With no result, the operator works on the views above.
  std::optional<Value> (*operate)(Runtime&, Op, Pmc* self, Pmc* other, bool swapped) = nullptr;
  // Calls a method, whose first argument is the value. Default: an error.
  void (*call)(Call&, Pmc* self, std::string_view method) = nullptr;
  // Its words can be copied to another PMC, and its body never changes what it means.
  bool simple = false;
  // Under Strategy::kVtable, a type with this is copied on assignment and changed in place.
  void (*assign)(Runtime&, Pmc* target, Pmc* source) = nullptr;
};

struct ScalarType {
  static constexpr Kind kKind = Kind::kScalar;

  Type type;
  Value (*fetch)(Runtime&, Pmc* self);
  void (*store)(Runtime&, Pmc* self, Pmc* value);
};

// Indexes are never negative here.
struct ArrayType {
  static constexpr Kind kKind = Kind::kArray;

  Type type;
  Value (*fetch)(Runtime&, Pmc* self, size_t index);
  void (*store)(Runtime&, Pmc* self, size_t index, Pmc* value);
  size_t (*size)(Runtime&, Pmc* self);
  void (*resize)(Runtime&, Pmc* self, size_t size);
  void (*extend)(Runtime&, Pmc* self, size_t capacity);
  bool (*exists)(Runtime&, Pmc* self, size_t index);
  void (*erase)(Runtime&, Pmc* self, size_t index);
  // The range is inside the array.
  void (*splice)(Runtime&, Pmc* self, size_t first, size_t count, std::span<const Arg> values);
};

struct HashType {
  static constexpr Kind kKind = Kind::kHash;

  Type type;
  Value (*fetch)(Runtime&, Pmc* self, const Key&);
  void (*store)(Runtime&, Pmc* self, const Key&, Pmc* value);
  bool (*exists)(Runtime&, Pmc* self, const Key&);
  void (*erase)(Runtime&, Pmc* self, const Key&);
  void (*clear)(Runtime&, Pmc* self);
  Value (*first_key)(Runtime&, Pmc* self);
  Value (*next_key)(Runtime&, Pmc* self, const Key& last);
};

struct HandleType {
  static constexpr Kind kKind = Kind::kHandle;

  Type type;
  void (*write)(Runtime&, Pmc* self, std::string_view bytes);
  std::string (*read)(Runtime&, Pmc* self, size_t most);
  void (*close)(Runtime&, Pmc* self);
  // By default these work through the first two, in UTF-8.
  void (*print)(Runtime&, Pmc* self, std::span<const Arg> values) = nullptr;
  void (*printf)(Runtime&, Pmc* self, std::string_view format,
                 std::span<const Arg> values) = nullptr;
  Value (*readline)(Runtime&, Pmc* self) = nullptr;
  Value (*getc)(Runtime&, Pmc* self) = nullptr;
};

struct CodeType {
  static constexpr Kind kKind = Kind::kCode;

  Type type;
  // Alone among the slots, this is called without the PMC held.
  void (*call)(Call&);
};

struct RegexpType {
  static constexpr Kind kKind = Kind::kRegexp;

  Type type;
  // The subject is UTF-8 or ASCII, and will never change. `from` is in bytes.
  Local<Match> (*match)(Runtime&, Pmc* self, Pmc* subject, size_t from);
  // Default: built on `match`.
  Value (*substitute)(Runtime&, Pmc* self, Pmc* subject, std::string_view replacement,
                      bool all) = nullptr;
  std::string (*literal_prefix)(Runtime&, Pmc* self) = nullptr;  // Default: none.
};

// Makes the type known to Deserialise. It must last as long as the process. Throws RuntimeError if
// its id is taken.
bool AddType(const Type& type);
const Type* TypeWithId(TypeId id);

extern const ValueType kUndefType;

inline const Type& TypeOf(Arg any) {
  return any ? reinterpret_cast<const Type&>(any->vtable()) : kUndefType.type;
}
inline Kind KindOf(Arg any) { return KindIn(TypeOf(any).id); }
// "array".
const char* NameOf(Kind kind);

[[noreturn]] void ThrowWrongType(Arg any, const char* wanted);

// The checked downcast.
template <class Vtable>
const Vtable& As(Arg any) {
  const Type& type = TypeOf(any);
  if (KindIn(type.id) != Vtable::kKind) [[unlikely]]
    ThrowWrongType(any, NameOf(Vtable::kKind));
  return reinterpret_cast<const Vtable&>(type);
}

template <class Vtable>
bool HasType(Arg any, const Vtable& vtable) {
  return any && &any->vtable() == &vtable.type.pmc;
}

// Holds a PMC of the right kind. A shared PMC of the runtime never changes its type.
template <class Vtable>
class HeldAs {
 public:
  HeldAs(Mutator& m, Arg any) : held_(m, NotUndef(any)), vtable_(As<Vtable>(any)) {}

  const Vtable* operator->() const { return &vtable_; }

 private:
  static Pmc* NotUndef(Arg any) {
    if (!any) [[unlikely]]
      ThrowWrongType(any, NameOf(Vtable::kKind));
    return any.get();
  }

  Held held_;
  const Vtable& vtable_;
};

}  // namespace gclab::runtime
