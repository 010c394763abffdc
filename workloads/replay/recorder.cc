// The format has only strong slots and roots, so the rest is put in those terms. An ephemeron holds
// its key and value until a collection clears them. An object with a finaliser has a root until
// that has run. A container has as many slots as it ever needs. Root counts are thread 0's.

#include "workloads/replay/recorder.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "heap/observer.h"
#include "workloads/replay/trace_writer.h"
#include "workloads/run.h"

namespace gclab::replay {
namespace {

// The slots that a shape describes, in the order of their addresses. A PMC always has one.
size_t DescribedSlots(Object* object) {
  const Shape& shape = ShapeOf(object);
  if (shape.ephemeron || shape.changeable) return shape.ephemeron ? 2 : 1;
  const size_t elements =
      shape.element_size == 0 ? 0 : static_cast<VarrayBase*>(object)->capacity();
  return shape.references.size() + elements * shape.element_references.size();
}

std::optional<size_t> NumberOfSlot(Object* object, Object** slot) {
  const Shape& shape = ShapeOf(object);
  const uintptr_t offset = AddressOf(slot) - AddressOf(object);
  if (offset >= SizeOf(object)) return std::nullopt;
  if (shape.ephemeron || shape.changeable) return offset / kGranule - 1;
  const bool fixed = offset < shape.size;
  const std::vector<uint32_t>& offsets = fixed ? shape.references : shape.element_references;
  const auto found =
      std::ranges::find(offsets, fixed ? offset : (offset - shape.size) % shape.element_size);
  if (found == offsets.end()) return std::nullopt;
  const size_t before =
      fixed ? 0
            : shape.references.size() + (offset - shape.size) / shape.element_size * offsets.size();
  return before + static_cast<size_t>(found - offsets.begin());
}

class Recorder final : public HeapObserver {
 public:
  explicit Recorder(const std::string& path) : out_(path) {}

  Facts Finish(Heap& heap) {
    Facts facts;
    // Until finalisers leave nothing more to collect.
    for (int unchanged = 0; unchanged < 2;) {
      const double before = facts["surviving_objects"];
      heap.Attach("census", [&](Mutator& m) {
        m.Collect();
        facts["surviving_objects"] = facts["surviving_bytes"] = 0;
        heap.ForEachObject(m, [&](Object* object) {
          ++facts["surviving_objects"];
          facts["surviving_bytes"] += static_cast<double>(SizeOf(object));
        });
      });
      unchanged = facts["surviving_objects"] == before ? unchanged + 1 : 0;
    }
    for (const auto& entry : containers_) out_.SetSlots(entry.second.opening, entry.second.slots);
    ReleaseLimbo(heap);
    out_.Finish();
    facts["recorded_objects"] = static_cast<double>(last_id_);
    return facts;
  }

  void OnSafepoint(Thread& thread) override { Enter(thread, /*dropping=*/false); }
  void OnEditBegin(Thread& thread, Object* /*holder*/) override {
    Enter(thread, /*dropping=*/true);
  }

  void OnAllocate(Thread& thread, void* memory, size_t /*size*/) override {
    const auto lock = Enter(thread, /*dropping=*/true);
    threads_[&thread].newborn = static_cast<Object*>(memory);
  }

  void OnSpecial(Thread& thread, Object* object) override {
    const std::lock_guard lock(mutex_);
    AnnounceNewborn(thread);
    if (ShapeOf(object).finalise != nullptr) out_.Root('+', 0, IdOf(object));
    if (ShapeOf(object).ephemeron) ephemerons_.push_back(static_cast<Ephemeron*>(object));
  }

  void OnWrite(Thread& thread, const Write& write) override {
    const auto lock = Enter(thread, /*dropping=*/write.holder != nullptr);
    const uint64_t removed = IdOf(write.old_value);
    // Another thread may have loaded it, and not yet have told of that root.
    if (removed != 0 && write.old_value->shared() && thread.heap().safepoints().attached() > 1) {
      out_.Root('+', 0, removed);
      limbo_.emplace_back(removed, clock_);
    }
    if (write.holder != nullptr)
      return Store(thread, write.holder, write.slot, removed, IdOf(write.new_value));
    out_.Root(removed == 0 ? '+' : '-', 0, removed == 0 ? IdOf(write.new_value) : removed);
  }

  void OnCollected() override {
    const std::lock_guard lock(mutex_);
    std::erase_if(ephemerons_, [&](Ephemeron* ephemeron) {
      if (ephemeron->header() == 0) return true;
      for (size_t slot = 0; slot < 2 && ephemeron->key == nullptr; ++slot)
        out_.Write(0, IdOf(ephemeron), slot, 0);
      return ephemeron->key == nullptr;
    });
  }

  void OnDetach(Thread& thread) override {
    const std::lock_guard lock(mutex_);
    AnnounceNewborn(thread);
    threads_.erase(&thread);
  }

 private:
  struct ThreadState {
    Object* newborn = nullptr;
    std::vector<Object*> roots;  // Sorted, as the trace has them.
    uint64_t told_at = 0;
  };
  struct Container {
    uint64_t opening;
    size_t slots;
    std::vector<size_t> vacant = {};
    absl::btree_multimap<uint64_t, size_t> slots_by_target = {};
  };

  uint64_t IdOf(Object* object) const { return object == nullptr ? 0 : ids_.at(object); }

  // The heap keeps whatever the trace does, so that the two end alike.
  void ChangeRoot(Thread& thread, char sign, Object* object) {
    out_.Root(sign, thread.id(), IdOf(object));
    if (sign == '+') return thread.heap().root_table().Add(object);
    thread.heap().root_table().Remove(object);
  }

  // Brings the trace up to date with what the thread has done since its last call. Roots are
  // dropped only at an allocation or a store, so a thread ends with what it last worked on.
  std::unique_lock<std::mutex> Enter(Thread& thread, bool dropping) {
    std::unique_lock lock(mutex_);
    AnnounceNewborn(thread);
    ThreadState& state = threads_[&thread];
    found_.Clear();
    thread.AddRoots(found_);
    std::vector<Object*>& roots = found_.pinned;
    for (Object** slot : found_.slots) roots.push_back(*slot);
    if (!dropping) roots.insert(roots.end(), state.roots.begin(), state.roots.end());
    std::erase(roots, nullptr);
    std::ranges::sort(roots);
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    const auto tell = [&](char sign, const std::vector<Object*>& these,
                          const std::vector<Object*>& but) {
      for (Object* object : these) {
        if (!std::ranges::binary_search(but, object)) ChangeRoot(thread, sign, object);
      }
    };
    tell('+', roots, state.roots);
    tell('-', state.roots, roots);
    state.roots.swap(roots);
    state.told_at = ++clock_;
    ReleaseLimbo(thread.heap());
    return lock;
  }

  void ReleaseLimbo(Heap& heap) {
    if (limbo_.empty() || threads_.size() < heap.safepoints().attached()) return;
    uint64_t all_told = UINT64_MAX;
    for (const auto& [thread, state] : threads_) {
      // One that is not running told all before it stopped.
      if (thread->record().state == SafepointRecord::kRunning)
        all_told = std::min(all_told, state.told_at);
    }
    for (; !limbo_.empty() && limbo_.front().second < all_told; limbo_.pop_front())
      out_.Root('-', 0, limbo_.front().first);
  }

  void AnnounceNewborn(Thread& thread) {
    ThreadState& state = threads_[&thread];
    Object* object = std::exchange(state.newborn, nullptr);
    if (object == nullptr) return;
    // The last object at this address is dead.
    if (const auto old = containers_.extract(object))
      out_.SetSlots(old.mapped().opening, old.mapped().slots);
    const uint64_t id = ids_[object] = ++last_id_;
    const Layout& layout = LayoutOf(object);
    if (layout.contents == Layout::kCustom) {
      containers_.emplace(
          object, Container{out_.AllocateOpen(thread.id(), id, SizeOf(object), object->shape_id()),
                            DescribedSlots(object)});
    } else {
      out_.Allocate(thread.id(), id, SizeOf(object), DescribedSlots(object), object->shape_id());
    }
    ChangeRoot(thread, '+', object);
    state.roots.insert(std::ranges::upper_bound(state.roots, object), object);
    found_.Clear();
    if (layout.contents == Layout::kCustom) thread.AddRoots(found_);
    if (std::ranges::count(found_.unfinished, object) != 0) return;
    ForEachSlotEvenWeak(object, layout, [&](Object** slot) {
      if (*slot != nullptr) Store(thread, object, slot, 0, IdOf(*slot));
    });
  }

  void Store(Thread& thread, Object* holder, Object** slot, uint64_t removed, uint64_t added) {
    const uint64_t id = IdOf(holder);
    if (removed == added) return;
    if (const auto number = NumberOfSlot(holder, slot))
      return out_.Write(thread.id(), id, *number, added);
    Container& container = containers_.at(holder);
    if (added != 0) {
      if (container.vacant.empty()) container.vacant.push_back(container.slots++);
      out_.Write(thread.id(), id,
                 container.slots_by_target.emplace(added, container.vacant.back())->second, added);
      container.vacant.pop_back();
    }
    if (const auto held = container.slots_by_target.extract(removed)) {
      out_.Write(thread.id(), id, container.vacant.emplace_back(held.mapped()), 0);
    }
  }

  std::mutex mutex_;
  TraceWriter out_;
  std::map<Thread*, ThreadState> threads_;
  absl::flat_hash_map<Object*, uint64_t> ids_;
  absl::flat_hash_map<Object*, Container> containers_;
  std::vector<Ephemeron*> ephemerons_;
  std::deque<std::pair<uint64_t, uint64_t>> limbo_;
  RootSet found_;
  uint64_t last_id_ = 0;
  uint64_t clock_ = 0;
};

}  // namespace

Facts Record(const RunSpec& spec, const std::string& path) {
  Recorder recorder(path);
  Facts facts;
  RunSpec probe = spec;
  probe.heap = {.collector = CollectorThat(&Capabilities::records), .observer = &recorder};
  probe.afterwards = [&](Heap& heap) { facts = recorder.Finish(heap); };
  const RunResult run = RunWorkload(probe);
  if (run.outcome != Outcome::kOk)
    throw Error("cannot record '" + spec.workload + "': " + run.message);
  return facts;
}

}  // namespace gclab::replay
