#include "workloads/replay/shadow_heap.h"

#include <algorithm>

namespace gclab::replay {

template <class Visit>
void ShadowHeap::ForEachTarget(const Shadow& shadow, Visit visit) {
  for (const Handle target : shadow.few) {
    if (target != kNone) visit(target);
  }
  if (shadow.many == nullptr) return;
  for (const auto& entry : *shadow.many) {
    if (entry.second != kNone) visit(entry.second);
  }
}

ShadowHeap::Handle ShadowHeap::Find(uint64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return kNone;
  const Handle object = found->second;
  if (++credit_ > 0 && doubtful_ && objects_[object].roots == 0 && !objects_[object].newborn)
    BuryCycles();
  return objects_[object].index == kNone ? kNone : object;
}

ShadowHeap::Handle ShadowHeap::Allocate(uint64_t id, Index index, uint64_t bytes, uint32_t slots) {
  constexpr uint32_t kFew = 32;
  if (free_.empty()) {
    // Dead cycles must not pile up, even if nothing asks about them.
    if (doubtful_ && credit_ > static_cast<int64_t>(4 * objects_.size())) BuryCycles();
    free_.push_back(static_cast<Handle>(objects_.size()));
    objects_.emplace_back();
  }
  const Handle object = free_.back();
  free_.pop_back();
  Shadow& shadow = objects_[object];
  shadow.id = id;
  shadow.bytes = bytes;
  shadow.index = index;
  shadow.slots = slots;
  shadow.newborn = true;
  shadow.few.assign(slots <= kFew ? slots : 0, kNone);
  if (slots > kFew) shadow.many = std::make_unique<absl::flat_hash_map<uint32_t, Handle>>();
  by_id_[id] = object;
  peak_bytes_ = std::max(peak_bytes_, bytes_ += bytes);
  return object;
}

void ShadowHeap::AddRoot(Handle object) {
  ++objects_[object].roots;
  objects_[object].newborn = false;
}

void ShadowHeap::RemoveRoot(Handle object) {
  --objects_[object].roots;
  Review(object);
}

void ShadowHeap::Write(Handle object, uint32_t slot, Handle target) {
  Shadow& shadow = objects_[object];
  const Handle old =
      std::exchange(shadow.many == nullptr ? shadow.few[slot]
                                           : shadow.many->try_emplace(slot, kNone).first->second,
                    target);
  if (target != kNone) {
    ++objects_[target].holders;
    // Being stored in itself is no use to it.
    if (target != object)
      doubtful_ |= std::exchange(objects_[target].newborn, false) &&
                   objects_[target].holders + shadow.holders > 1 && shadow.roots == 0;
  }
  if (old == kNone) return;
  --objects_[old].holders;
  Review(old);
}

// The object has just lost a reference.
void ShadowHeap::Review(Handle object) {
  pending_.push_back(object);
  while (!pending_.empty()) {
    const Handle next = pending_.back();
    pending_.pop_back();
    const Shadow& shadow = objects_[next];
    if (shadow.index == kNone || shadow.roots != 0 || shadow.newborn) continue;
    if (shadow.holders != 0) {
      doubtful_ |= shadow.slots != 0;
      continue;
    }
    ForEachTarget(shadow, [&](Handle target) { pending_.push_back(target); });
    Bury(next);
  }
}

void ShadowHeap::Bury(Handle object) {
  Shadow& shadow = objects_[object];
  ForEachTarget(shadow, [&](Handle target) { --objects_[target].holders; });
  by_id_.erase(shadow.id);
  bytes_ -= shadow.bytes;
  shadow.index = kNone;
  shadow.many.reset();
  free_.push_back(object);
}

void ShadowHeap::BuryCycles() {
  const auto reach = [&](Handle object) {
    --credit_;
    if (!std::exchange(objects_[object].marked, true)) pending_.push_back(object);
  };
  for (Handle object = 0; object < objects_.size(); ++object) {
    if (objects_[object].index != kNone &&
        (objects_[object].roots != 0 || objects_[object].newborn))
      reach(object);
  }
  while (!pending_.empty()) {
    const Handle object = pending_.back();
    pending_.pop_back();
    ForEachTarget(objects_[object], reach);
  }
  for (Handle object = 0; object < objects_.size(); ++object) {
    if (!std::exchange(objects_[object].marked, false) && objects_[object].index != kNone)
      Bury(object);
  }
  credit_ -= std::ssize(objects_);
  doubtful_ = false;
}

void ShadowHeap::Finish(Graph& graph) {
  for (Shadow& shadow : objects_) shadow.newborn = false;
  BuryCycles();
  graph.first_edge.assign(graph.size() + 1, 0);
  std::vector<const Shadow*> living;
  for (const Shadow& shadow : objects_) {
    if (shadow.index != kNone) living.push_back(&shadow);
  }
  std::ranges::sort(living, {}, &Shadow::index);
  for (const Shadow* shadow : living) {
    if (shadow->roots != 0) graph.roots.push_back(shadow->index);
    ForEachTarget(*shadow, [&](Handle target) { graph.edges.push_back(IndexOf(target)); });
    graph.first_edge[shadow->index + 1] = static_cast<uint32_t>(graph.edges.size());
  }
  for (size_t index = 1; index <= graph.size(); ++index)
    graph.first_edge[index] = std::max(graph.first_edge[index], graph.first_edge[index - 1]);
}

}  // namespace gclab::replay
