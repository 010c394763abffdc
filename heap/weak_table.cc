#include "heap/weak_table.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace gclab {
namespace {

uint32_t PlaceHash(Mutator& m, Object* key) { return std::max(m.IdentityHash(key), 1U); }

std::optional<size_t> FindPlace(Mutator& m, WeakTable* table, Object* key) {
  if (key == nullptr || !table->hashes) return std::nullopt;
  const uint32_t hash = PlaceHash(m, key);
  const Varray<uint32_t>& hashes = *table->hashes.get();
  const size_t mask = hashes.size() - 1;
  for (size_t place = hash & mask; hashes[place] != 0; place = (place + 1) & mask) {
    Ephemeron* entry = hashes[place] == hash ? (*table->entries.get())[place].get() : nullptr;
    if (entry != nullptr && m.KeyOf(entry).get() == key) return place;
  }
  return std::nullopt;
}

bool Vacant(Mutator& m, const Field<Ephemeron>& entry) { return !entry || m.Expired(entry); }

void Insert(Mutator& m, WeakTable* table, uint32_t hash, Ephemeron* entry) {
  Varray<uint32_t>& hashes = *table->hashes.get();
  const size_t mask = hashes.size() - 1;
  size_t place = hash & mask;
  while (hashes[place] != 0) place = (place + 1) & mask;
  hashes[place] = hash;
  m.Store(table->entries, place, entry);
  ++table->places_used;
}

// Drops the tombstones, and leaves the table at most a third full.
void Rebuild(Mutator& m, const Local<WeakTable>& table) {
  const auto occupied = [&] {
    if (!table->entries) return size_t{0};
    return static_cast<size_t>(std::ranges::count_if(
        table->entries->elements(), [&](const auto& entry) { return !Vacant(m, entry); }));
  };
  Local<Varray<Field<Ephemeron>>> entries;
  Local<Varray<uint32_t>> hashes;
  // Allocating may run a finaliser that adds to this very table.
  do {
    const size_t places = std::bit_ceil(3 * occupied() + 8);
    entries = m.NewVarray<Field<Ephemeron>>(places);
    hashes = m.NewVarray<uint32_t>(places);
  } while (2 * occupied() >= hashes->size());
  const auto old_entries = m.Hold(table->entries);
  const auto old_hashes = m.Hold(table->hashes);
  m.Store(table, &WeakTable::entries, entries);
  m.Store(table, &WeakTable::hashes, hashes);
  table->places_used = 0;
  for (size_t place = 0; old_entries && place < old_entries->size(); ++place) {
    const Field<Ephemeron>& entry = (*old_entries)[place];
    if (!Vacant(m, entry)) Insert(m, table.get(), (*old_hashes)[place], entry.get());
  }
}

}  // namespace

void WeakTable::Put(Mutator& m, const Local<WeakTable>& table, const Local<Object>& key,
                    const Local<Object>& value) {
  if (!key) throw MisuseError("a weak table's key cannot be null");
  const auto entry = m.NewEphemeron(key, value);
  if (!table->hashes || 4 * table->places_used >= 3 * table->hashes->size()) Rebuild(m, table);
  if (const auto place = FindPlace(m, table.get(), key.get())) {
    m.Store(table->entries, *place, entry);
  } else {
    Insert(m, table.get(), PlaceHash(m, key.get()), entry.get());
  }
}

Local<Object> WeakTable::Get(Mutator& m, WeakTable* table, Object* key) {
  const auto place = FindPlace(m, table, key);
  return place ? m.ValueOf((*table->entries.get())[*place]) : nullptr;
}

bool WeakTable::Remove(Mutator& m, WeakTable* table, Object* key) {
  const auto place = FindPlace(m, table, key);
  if (place) m.Store(table->entries, *place, nullptr);
  return place.has_value();
}

}  // namespace gclab
