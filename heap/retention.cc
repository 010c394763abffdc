#include "heap/retention.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "heap/address_set.h"
#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/stopped_world.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

using RootKind = RetentionPath::Root;

struct Origin {
  Object* object;
  RootKind kind;
  Thread* thread = nullptr;
  StackWord word = {};
};

// Counted Locals are listed nowhere: they are the counts that no object accounts for.
void AddCountedLocals(Heap& heap, StoppedWorld& world, std::vector<Origin>& origins) {
  absl::flat_hash_map<const Object*, uint64_t> explained;
  for (const Origin& origin : origins) ++explained[origin.object];
  heap.collector().ForEachObject(world, [&](Object* object) {
    const Layout& layout = LayoutOf(object);
    ForEachSlot(object, layout, [&](Object** slot) { ++explained[*slot]; });
    if (layout.Is(Layout::kEphemeron)) ++explained[static_cast<Ephemeron*>(object)->value];
  });
  heap.collector().ForEachObject(world, [&](Object* object) {
    if (object->header() >> header::kCollectorShift > explained[object]) {
      origins.push_back({object, RootKind::kLocal});
    }
  });
}

// The exact ones first.
std::vector<Origin> OriginsOf(Heap& heap, StoppedWorld& world) {
  std::vector<Origin> origins;
  std::vector<Object*> counted;
  heap.root_table().CopyTo(counted);
  origins.reserve(counted.size());
  for (Object* object : counted) origins.push_back({object, RootKind::kRootCount});
  for (Thread* thread : world.threads()) {
    RootSet own;
    thread->AddRoots(own);
    for (Object* object : own.pinned) origins.push_back({object, RootKind::kPin, thread});
    for (Object** slot : own.slots) origins.push_back({*slot, RootKind::kLocal, thread});
  }
  if (heap.root_style() == RootStyle::kCounted) AddCountedLocals(heap, world, origins);
  world.ForEachStackTarget([&](Thread& thread, StackWord word, Object* object) {
    origins.push_back({object, RootKind::kStackWord, &thread, word});
  });
  std::erase_if(origins, [](const Origin& origin) { return origin.object == nullptr; });
  return origins;
}

// Breadth first. Calls `reached(object, from, slot)` once for each object. An ephemeron's value
// is reached from its key, with no slot.
template <class Reached>
void Search(const std::vector<Origin>& origins, const AddressSet& objects, Reached reached) {
  AddressSet seen;
  std::deque<Object*> unvisited;
  absl::flat_hash_map<const Object*, std::vector<Object*>> values_by_key;
  const auto reach = [&](Object* object, Object* from, Object** slot) {
    if (!objects.Contains(object) || !seen.Insert(object)) return;
    reached(object, from, slot);
    unvisited.push_back(object);
  };
  for (const Origin& origin : origins) reach(origin.object, nullptr, nullptr);
  for (; !unvisited.empty(); unvisited.pop_front()) {
    Object* object = unvisited.front();
    const Layout& layout = LayoutOf(object);
    ForEachSlot(object, layout, [&](Object** slot) { reach(*slot, object, slot); });
    if (const auto waiting = values_by_key.extract(object)) {
      for (Object* value : waiting.mapped()) reach(value, object, nullptr);
    }
    if (!layout.Is(Layout::kEphemeron)) continue;
    const auto* ephemeron = static_cast<Ephemeron*>(object);
    if (seen.Contains(ephemeron->key)) {
      reach(ephemeron->value, ephemeron->key, nullptr);
    } else {
      values_by_key[ephemeron->key].push_back(ephemeron->value);
    }
  }
}

AddressSet ObjectsOf(Heap& heap, StoppedWorld& world) {
  AddressSet objects;
  heap.collector().ForEachObject(world, [&](Object* object) { objects.Insert(object); });
  return objects;
}

std::string Via(const Object* from, Object** slot) {
  if (from == nullptr) return "";
  if (slot == nullptr) return "as an ephemeron's key";
  const uintptr_t offset = AddressOf(slot) - AddressOf(from);
  return offset < SizeOf(from) ? absl::StrFormat("offset %d", offset) : "its scanner";
}

RetentionPath PathFrom(const std::vector<Origin>& origins, const AddressSet& objects,
                       const Object* target) {
  absl::flat_hash_map<const Object*, std::pair<Object*, Object**>> parents;
  Search(origins, objects,
         [&](Object* object, Object* from, Object** slot) { parents[object] = {from, slot}; });
  if (!parents.contains(target)) return {};
  RetentionPath path;
  for (const Object* object = target; object != nullptr; object = parents[object].first) {
    const auto [from, slot] = parents[object];
    path.links.push_back({object, ShapeOf(object).name, Via(from, slot)});
  }
  std::ranges::reverse(path.links);
  const Origin& origin = *std::ranges::find(origins, path.links.front().object, &Origin::object);
  path.root = origin.kind;
  if (origin.thread != nullptr) path.thread = origin.thread->record().name;
  path.stack_address = origin.word.address;
  path.stack_word = origin.word.value;
  return path;
}

}  // namespace

std::string RetentionPath::Text() const {
  constexpr size_t kShownAtEachEnd = 6;
  static constexpr std::array kNames = {"nothing: it is garbage", "a root count", "a pin",
                                        "a Local", "the stack word"};
  std::string text = kNames[static_cast<size_t>(root)];
  if (root == Root::kStackWord) {
    absl::StrAppendFormat(&text, " %#x at %#x", stack_word, stack_address);
  }
  if (!thread.empty()) text += " of thread '" + thread + "'";
  for (size_t index = 0; index < links.size(); ++index) {
    if (index == kShownAtEachEnd && links.size() > 2 * kShownAtEachEnd) {
      absl::StrAppendFormat(&text, " -> (%d more)", links.size() - 2 * kShownAtEachEnd);
      index = links.size() - kShownAtEachEnd;
    }
    text += (links[index].via.empty() ? "" : ", " + links[index].via) + " -> " + links[index].type;
  }
  return text;
}

RetentionPath WhyAlive(Heap& heap, StoppedWorld& world, const Object* object) {
  return PathFrom(OriginsOf(heap, world), ObjectsOf(heap, world), object);
}

RetentionPath WhyAlive(Thread& thread, const Local<Object>& object) {
  Heap& heap = thread.heap();
  RetentionPath path;
  heap.Inspect(thread, [&](StoppedWorld& world) {
    const AddressSet objects = ObjectsOf(heap, world);
    const std::vector<Origin> all = OriginsOf(heap, world);
    std::vector<Origin> others = all;
    std::erase_if(others, [&](const Origin& origin) {
      return origin.object == object.get() && origin.kind >= RootKind::kLocal &&
             (origin.thread == &thread || origin.thread == nullptr);
    });
    path = PathFrom(others, objects, object.get());
    if (!path) path = PathFrom(all, objects, object.get());
  });
  return path;
}

RetentionPath WhyKeyAlive(Thread& thread, const Local<Ephemeron>& weak) {
  RetentionPath path;
  thread.heap().Inspect(
      thread, [&](StoppedWorld& world) { path = WhyAlive(thread.heap(), world, weak->key); });
  return path;
}

Retention MeasureRetention(Thread& thread) {
  Heap& heap = thread.heap();
  Retention found;
  heap.Inspect(thread, [&](StoppedWorld& world) {
    std::vector<Origin> origins = OriginsOf(heap, world);
    std::erase_if(origins, [](const Origin& origin) {
      return origin.kind == RootKind::kRootCount && origin.object->Has(header::kFinalised);
    });
    AddressSet in_place;
    for (const Origin& origin : origins) {
      if (origin.kind != RootKind::kLocal) in_place.Insert(origin.object);
    }
    Search(origins, ObjectsOf(heap, world), [&](Object* object, Object*, Object**) {
      const size_t size = SizeOf(object);
      found.reachable_bytes += size;
      const bool movable = MobilityOf(LayoutOf(object)) == kMovable && size <= kMaxSmallBytes;
      if (movable && (in_place.Contains(object) || object->Has(header::kPinned))) {
        found.pinned_bytes += size;
      }
    });
  });
  return found;
}

}  // namespace gclab
