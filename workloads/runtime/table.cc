#include "workloads/runtime/table.h"

#include <cstring>

#include "absl/hash/hash.h"
#include "workloads/runtime/strings.h"
#include "workloads/runtime/values.h"

namespace gclab::runtime {
namespace {

constexpr size_t kLargestUnindexed = 8;
constexpr int kEncodingShift = 32;
constexpr int kHashShift = 34;

size_t CapacityOf(const Table& table) { return table.slots ? table.slots->size() / 2 : 0; }

// Holds places counted from 1, and is at most half full.
std::span<uint32_t> IndexOf(const Table& table) {
  const size_t capacity = CapacityOf(table);
  if (capacity <= kLargestUnindexed) return {};
  return {reinterpret_cast<uint32_t*>(table.codes->data() + capacity), 2 * capacity};
}

size_t HomeOf(uint64_t code, std::span<uint32_t> index) {
  return code * 0x9e3779b97f4a7c15 >> (std::countl_zero(index.size()) + 1);
}

bool HasKeyAt(const Table& table, size_t place, const Key& key) {
  if (table.codes->data()[place] != key.code) return false;
  const auto* bytes = static_cast<Varray<char>*>(table.slots->data()[2 * place].get());
  return bytes == nullptr
             ? key.integer
             : !key.integer && std::memcmp(bytes->data(), key.bytes.data(), key.bytes.size()) == 0;
}

// The index's entry for the key, or the empty one where it would go.
uint32_t& Probe(const Table& table, std::span<uint32_t> index, const Key& key) {
  size_t at = HomeOf(key.code, index);
  while (index[at] != 0 && !HasKeyAt(table, index[at] - 1, key)) at = (at + 1) & (index.size() - 1);
  return index[at];
}

// Gives `target` the entries of `source`, which may be itself, without the erased ones.
void Refill(Mutator& m, const Local<Table>& target, const Local<Table>& source, size_t room) {
  const size_t capacity = std::bit_ceil(std::max<size_t>(room, 2));
  const auto slots = m.NewVarray<Field<Object>>(2 * capacity);
  const auto codes = m.NewVarray<uint64_t>(capacity <= kLargestUnindexed ? capacity : 2 * capacity);
  uint32_t places = 0;
  for (size_t place = source->NextPlace(0); place != Table::kNowhere;
       place = source->NextPlace(place + 1)) {
    m.CopyElements(slots, 2 * places, source->slots, 2 * place, 2);
    (*codes)[places++] = (*source->codes.get())[place];
  }
  m.Store(target, &Table::slots, slots);
  m.Store(target, &Table::codes, codes);
  target->places = target->size = places;
  target->first_place = 0;
  target->next_integer = source->next_integer;
  const std::span<uint32_t> index = IndexOf(*target);
  for (uint32_t place = 0; place < places && !index.empty(); ++place) {
    size_t at = HomeOf((*codes)[place], index);
    while (index[at] != 0) at = (at + 1) & (index.size() - 1);
    index[at] = place + 1;
  }
}

}  // namespace

Key::Key(const Text& text) {
  const Encoding& narrowest = NarrowestFor(text.widest);
  if (text.ReadsAs(narrowest)) {
    bytes = text.bytes;
  } else {
    bytes = text.In(narrowest);
  }
  code =
      absl::HashOf(bytes) << kHashShift | uint64_t{narrowest.id} << kEncodingShift | bytes.size();
}

Key::Key(Runtime& rt, Arg scalar)
    : Key(TextOf(detail::StringOf(rt, detail::Borrow(rt, scalar).get()))) {}

Key Key::Integer(int64_t number) {
  Key key;
  key.code = static_cast<uint64_t>(number);
  key.integer = true;
  return key;
}

Value Key::ToValue(Runtime& rt) const {
  if (integer) return NewInteger(rt, static_cast<int64_t>(code));
  return NewString(rt, Text::Trusted(bytes, *kEncodings[code >> kEncodingShift & 3]));
}

size_t Table::PlaceOf(const Key& key) const {
  if (const std::span<uint32_t> index = IndexOf(*this); !index.empty())
    return size_t{Probe(*this, index, key)} - 1;
  for (size_t place = places; place > 0; --place) {
    if (HasKeyAt(*this, place - 1, key)) return place - 1;
  }
  return kNowhere;
}

Pmc* Table::Find(const Key& key) const {
  const size_t place = PlaceOf(key);
  return place == kNowhere ? nullptr : ValueAt(place);
}

void Table::Set(Mutator& m, const Local<Table>& table, const Key& key, Pmc* value) {
  if (const size_t place = table->PlaceOf(key);
      place != kNowhere && table->ValueAt(place) != nullptr) {
    return m.Store(table->slots, 2 * place + 1, value);
  }
  if (table->places == CapacityOf(*table))
    Refill(m, table, table, table->size + table->size / 2 + 3);
  Local<Varray<char>> bytes;
  if (!key.integer) {
    bytes = m.NewUnfilledVarray<char>(key.bytes.size());
    key.bytes.copy(bytes->data(), key.bytes.size());
  } else if (const auto number = static_cast<int64_t>(key.code); number >= table->next_integer) {
    table->next_integer = number == INT64_MAX ? number : number + 1;
  }
  const uint32_t place = table->places++;
  if (const std::span<uint32_t> index = IndexOf(*table); !index.empty())
    Probe(*table, index, key) = place + 1;
  m.Store(table->slots, 2 * place, bytes);
  m.Store(table->slots, 2 * place + 1, value);
  (*table->codes.get())[place] = key.code;
  ++table->size;
}

void Table::Erase(Mutator& m, const Key& key) {
  const size_t place = PlaceOf(key);
  if (place == kNowhere || ValueAt(place) == nullptr) return;
  m.Store(slots, 2 * place + 1, nullptr);
  --size;
  while (first_place < places && ValueAt(first_place) == nullptr) ++first_place;
}

Local<Table> Table::Copy(Mutator& m, const Local<Table>& table) {
  auto copy = m.New<Table>();
  Refill(m, copy, table, table->size);
  return copy;
}

size_t Table::NextPlace(size_t place) const {
  for (place = std::max<size_t>(place, first_place); place < places; ++place) {
    if (ValueAt(place) != nullptr) return place;
  }
  return kNowhere;
}

Key Table::KeyAt(size_t place) const {
  Key key = Key::Integer(static_cast<int64_t>((*codes.get())[place]));
  if (const auto* bytes = static_cast<Varray<char>*>((*slots.get())[2 * place].get())) {
    key.integer = false;
    key.bytes.assign(bytes->data(), bytes->size());
  }
  return key;
}

}  // namespace gclab::runtime
