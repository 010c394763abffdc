#pragma once

#include "workloads/runtime/encodings.h"
#include "workloads/runtime/runtime.h"

namespace gclab::runtime {

// A hash key, outside the heap. Equal strings make equal keys, whatever their encodings.
struct Key {
  explicit Key(const Text& text);
  // Throws for invalid UTF-8.
  Key(std::string_view utf8) : Key(Text::Checked(utf8, kUtf8)) {}
  Key(const char* utf8) : Key(std::string_view(utf8)) {}
  Key(const std::string& utf8) : Key(std::string_view(utf8)) {}
  // From a scalar's string view.
  Key(Runtime& rt, Arg scalar);
  // Only PHP's arrays have these.
  static Key Integer(int64_t number);

  Value ToValue(Runtime& rt) const;

  // The integer; or the string's hash, encoding and size.
  uint64_t code = 0;
  bool integer = false;
  std::string bytes;  // In the narrowest fixed width.

 private:
  Key() = default;
};

// An insertion-ordered hash table of PMCs: the body of a hash, and of a PHP array.
struct Table : Object {
  static constexpr size_t kNowhere = SIZE_MAX;

  // Null if the key is absent.
  Pmc* Find(const Key& key) const;
  // The value is not null. Nothing may change the table while this allocates.
  static void Set(Mutator& m, const Local<Table>& table, const Key& key, Pmc* value);
  void Erase(Mutator& m, const Key& key);
  static Local<Table> Copy(Mutator& m, const Local<Table>& table);

  // A key keeps its place, even once it is erased, until another is added.
  size_t PlaceOf(const Key& key) const;
  // The first place from this one that has a value.
  size_t NextPlace(size_t place) const;
  Pmc* ValueAt(size_t place) const {
    return static_cast<Pmc*>((*slots.get())[2 * place + 1].get());
  }
  Key KeyAt(size_t place) const;

  // For each place, the bytes of its key and its value.
  Field<Varray<Field<Object>>> slots;
  // For each place, its key's code. In a large table an open-addressed index of places follows.
  Field<Varray<uint64_t>> codes;
  uint32_t places;
  uint32_t size;
  uint32_t first_place;  // None before it has a value.
  uint32_t sharers;      // How many PHP containers have it, besides the first.
  int64_t next_integer;  // Above every integer key that there has been.
  static constexpr auto kShape = Fields(&Table::slots, &Table::codes);
};

}  // namespace gclab::runtime
