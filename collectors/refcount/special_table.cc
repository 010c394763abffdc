#include "collectors/refcount/special_table.h"

#include <mutex>

#include "heap/thread.h"

namespace gclab {
namespace {

Object* KeyIfEphemeron(Object* object) {
  if (!LayoutOf(object).Is(Layout::kEphemeron)) return nullptr;
  return ReadSlot(&static_cast<Ephemeron*>(object)->key);
}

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
  if (Object* key = KeyIfEphemeron(special.object)) {
    key->Set(header::kWatched);
    const std::lock_guard lock(ShardOf(key).lock);
    ShardOf(key).watchers.emplace(key, static_cast<Ephemeron*>(special.object));
  }
  const std::lock_guard lock(ShardOf(special.object).lock);
  ShardOf(special.object).owners.emplace(special.object, special.owner);
}

bool SpecialTable::Remove(Object* object) {
  if (Object* key = KeyIfEphemeron(object)) {
    const std::lock_guard lock(ShardOf(key).lock);
    ShardOf(key).watchers.erase({key, static_cast<Ephemeron*>(object)});
  }
  const std::lock_guard lock(ShardOf(object).lock);
  return ShardOf(object).owners.erase(object) != 0;
}

std::vector<Object*> SpecialTable::ClearWatchers(Object* key) {
  std::vector<Object*> values;
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.lock);
  auto watcher = shard.watchers.lower_bound({key, nullptr});
  while (watcher != shard.watchers.end() && watcher->first == key) {
    Ephemeron& ephemeron = *watcher->second;
    // An unshared value under a shared key may be another thread's, whose count is not ours to
    // change. It cannot be read any more, and goes with its ephemeron or at the next collection.
    if (ephemeron.value != nullptr && (!key->shared() || ephemeron.value->shared())) {
      values.push_back(std::exchange(ephemeron.value, nullptr));
    }
    // Last, since the ephemeron's owner takes no lock once it sees this.
    WriteSlot(&ephemeron.key, nullptr);
    watcher = shard.watchers.erase(watcher);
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

SpecialList SpecialTable::List() const {
  SpecialList all;
  for (const Shard& shard : shards_) {
    for (const auto& [object, owner] : shard.owners) all.push_back({object, owner});
  }
  return all;
}

void SpecialTable::Replace(const SpecialList& specials) {
  for (Shard& shard : shards_) {
    shard.owners.clear();
    shard.watchers.clear();
  }
  for (const Special& special : specials) Add(special);
}

}  // namespace gclab
