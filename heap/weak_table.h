#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/mutator.h"

namespace gclab {

// A table whose entries are ephemerons: a value lives as long as its key does, and no longer, even
// if it points back to the key. Keys are compared by identity. Make one with New<WeakTable>().
struct WeakTable : Object {
  static void Put(Mutator& m, const Local<WeakTable>& table, const Local<Object>& key,
                  const Local<Object>& value);
  // Null if the key has no entry.
  static Local<Object> Get(Mutator& m, WeakTable* table, Object* key);
  // Returns whether there was an entry.
  static bool Remove(Mutator& m, WeakTable* table, Object* key);

  // Open addressing. A place with a hash, but with no entry or an expired one, is a tombstone.
  Field<Varray<Field<Ephemeron>>> entries;
  Field<Varray<uint32_t>> hashes;  // Zero where a place has never been used.
  size_t places_used;
  static constexpr auto kShape = Fields(&WeakTable::entries, &WeakTable::hashes);
};

}  // namespace gclab
