#include "collectors/refcount/special_table.h"

#include <mutex>

#include "heap/thread.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

// Takes a count, unless the object is already dying on another thread.
bool TryRetain(Object* object) {
  while (true) {
    const uint64_t word = object->header();
    if (word < header::kOneCount) return false;
    if (object->ReplaceHeader(word, word + header::kOneCount)) return true;
  }
}

}  // namespace

void SpecialTable::Add(Special special) {
  Ephemeron* ephemeron = AsEphemeron(special.object);
  Object* key = ephemeron != nullptr ? ephemeron->key : special.object;
  if (key == nullptr) return;
  budget_.ChargeOwned(entry_bytes_);
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.lock);
  if (ephemeron == nullptr) {
    shard.owners.emplace(key, special.owner);
    return;
  }
  if (!key->Has(header::kWatched)) key->Set(header::kWatched);
  if (!shard.first_watchers.emplace(key, ephemeron).second)
    shard.other_watchers.emplace(key, ephemeron);
}

void SpecialTable::Remove(Object* object) {
  Ephemeron* ephemeron = AsEphemeron(object);
  Object* key = ephemeron != nullptr ? ReadSlot(&ephemeron->key) : object;
  if (key == nullptr) return;
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.lock);
  size_t erased = 1;
  if (ephemeron == nullptr) {
    erased = shard.owners.erase(key);
  } else if (const auto first = shard.first_watchers.find(key);
             first != shard.first_watchers.end() && first->second == ephemeron) {
    shard.first_watchers.erase(first);
  } else {
    erased = shard.other_watchers.erase({key, ephemeron});
  }
  budget_.RefundOwned(erased * entry_bytes_);
}

absl::InlinedVector<Object*, 4> SpecialTable::ClearWatchers(Object* key) {
  absl::InlinedVector<Object*, 4> values;
  const auto clear = [&](Ephemeron& ephemeron) {
    // An unshared value under a shared key may be another thread's, whose count is not ours to
    // change. It cannot be read any more, and goes with its ephemeron or at the next collection.
    if (ephemeron.value != nullptr && (!key->shared() || ephemeron.value->shared())) {
      values.push_back(std::exchange(ephemeron.value, nullptr));
    }
    // Last, since the ephemeron's owner takes no lock once it sees this.
    WriteSlot(&ephemeron.key, nullptr);
    budget_.RefundOwned(entry_bytes_);
  };
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.lock);
  if (const auto first = shard.first_watchers.extract(key)) clear(*first.mapped());
  auto other = shard.other_watchers.lower_bound({key, nullptr});
  for (; other != shard.other_watchers.end() && other->first == key;
       other = shard.other_watchers.erase(other)) {
    clear(*other->second);
  }
  return values;
}

Object* SpecialTable::Read(Ephemeron& ephemeron, Object* Ephemeron::* which) {
  Object* key = ReadSlot(&ephemeron.key);
  if (key == nullptr) return nullptr;
  const std::lock_guard lock(ShardOf(key).lock);
  if (ephemeron.key == nullptr || key->header() < header::kOneCount) return nullptr;
  Object* target = ephemeron.*which;
  return target != nullptr && TryRetain(target) ? target : nullptr;
}

Object* SpecialTable::TakeLeftValue(Ephemeron& ephemeron) {
  std::unique_lock<SpinLock> lock;
  if (Object* key = ReadSlot(&ephemeron.key)) {
    lock = std::unique_lock(ShardOf(key).lock);
    if (ephemeron.key != nullptr && key->header() >= header::kOneCount) return nullptr;
  }
  if (ephemeron.value == nullptr || ephemeron.value->shared()) return nullptr;
  return std::exchange(ephemeron.value, nullptr);
}

SpecialList SpecialTable::List() const {
  SpecialList all;
  for (const Shard& shard : shards_) {
    for (const auto& [object, owner] : shard.owners) all.push_back({object, owner});
  }
  return all;
}

void SpecialTable::Replace(const SpecialList& specials) {
  for (Shard& shard : shards_) {
    budget_.RefundOwned(
        (shard.owners.size() + shard.first_watchers.size() + shard.other_watchers.size()) *
        entry_bytes_);
    shard.owners.clear();
    shard.first_watchers.clear();
    shard.other_watchers.clear();
  }
  for (const Special& special : specials) Add(special);
}

}  // namespace gclab
