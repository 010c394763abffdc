#include "heap/verifier.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_format.h"
#include "heap/collector.h"
#include "heap/retention.h"
#include "heap/tracing/marker.h"
#include "shapes/errors.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

std::string Describe(const Object* object) {
  return absl::StrFormat("the %s at %p", ShapeOf(object).name, object);
}

[[noreturn]] void Fail(const char* when, const std::string& what) {
  throw HeapCorrupt(absl::StrFormat("the heap is unsound %s a collection: %s", when, what));
}

class EdgeChecker final : public Scanner {
 public:
  EdgeChecker(const AddressSet& objects, const char* when) : objects_(objects), when_(when) {}

  void Check(Object* holder) {
    holder_ = holder;
    ScanObject(holder, *this);
    if (LayoutOf(holder).Is(Layout::kEphemeron)) {
      Slot(&static_cast<Ephemeron*>(holder)->key);
      Slot(&static_cast<Ephemeron*>(holder)->value);
    }
    if (IsPmc(holder) && holder->shared() != PmcLock(static_cast<Pmc*>(holder)).installed()) {
      Fail(when_, Describe(holder) + " must have a sync_data if, and only if, it is shared");
    }
  }

  void Slot(Object** slot) override {
    Object* target = *slot;
    if (target == nullptr) return;
    if (!objects_.Contains(target)) {
      const uintptr_t offset = AddressOf(slot) - AddressOf(holder_);
      const std::string place =
          offset < SizeOf(holder_) ? absl::StrFormat("offset %d", offset) : "a scanned slot";
      Fail(when_, absl::StrFormat("%s of %s holds %p, which is not an object", place,
                                  Describe(holder_), target));
    }
    if (holder_->shared() && !target->shared()) {
      Fail(when_, Describe(holder_) + " is shared, but reaches " + Describe(target) +
                      ", which is not: a store has missed the barrier");
    }
  }

 private:
  const AddressSet& objects_;
  const char* when_;
  Object* holder_ = nullptr;
};

// Of the words that are neither header nor reference.
uint64_t HashData(Object* object, const Layout& layout) {
  const auto term = [object](Object** word) {
    return AddressOf(*word) * (2 * static_cast<uint64_t>(word - WordsOf(object)) + 1);
  };
  uint64_t sum = 0;
  for (size_t word = 1, end = SizeOf(object, layout) / kGranule; word < end; ++word) {
    sum += term(WordsOf(object) + word);
  }
  ForEachSlot(object, layout, [&](Object** slot) { sum -= term(slot); });
  return sum;
}

}  // namespace

Verifier::Verifier(Heap& heap, StoppedWorld& world)
    : heap_(heap), world_(world), roots_(world.Roots()) {
  CheckStructure("before");
  ResolveWords();
  fingerprint_ = Fingerprint();
}

AddressSet Verifier::CheckStructure(const char* when) const {
  AddressSet objects;
  heap_.collector().ForEachObject(world_, [&](Object* object) {
    if (!object->Has(header::kValid) || !IsShape(object->shape_id())) {
      Fail(when, absl::StrFormat("the object at %p has the header %#x", object, object->header()));
    }
    if (!objects.Insert(object)) Fail(when, Describe(object) + " is listed twice");
  });
  EdgeChecker checker(objects, when);
  absl::flat_hash_set<uintptr_t> custom_slots;
  heap_.collector().ForEachObject(world_, [&](Object* object) {
    if (LayoutOf(object).contents == Layout::kCustom) {
      if (auto finding = heap_.scanner_audit().Check(object, objects, custom_slots)) {
        finding->path = WhyAlive(heap_, world_, object).Text();
        throw ScannerFault(std::move(*finding));
      }
    }
    checker.Check(object);
  });
  const RootSet roots = world_.Roots();
  for (const Object* root : PacketOf(roots).objects) {
    if (!objects.Contains(root)) {
      Fail(when, absl::StrFormat("a root holds %p, which is not an object", root));
    }
  }
  return objects;
}

void Verifier::ResolveWords() {
  roots_.words.clear();
  world_.ForEachStackTarget([&](Thread& /*thread*/, StackWord word, Object* object) {
    roots_.pinned.push_back(object);
    roots_.words.push_back(word.value);
  });
}

uint64_t Verifier::Fingerprint() const {
  uint64_t hash = 0;
  const auto mix = [&hash](uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15 + (hash >> 29);
  };
  AddressSet in_place;
  for (const Object* object : roots_.pinned) in_place.Insert(object);
  AddressSet seen;
  std::vector<Object*> unvisited;
  const auto follow = [&](Object* target) {
    const bool fresh = target != nullptr && seen.Insert(target);
    mix(target == nullptr ? 0 : 2 * target->shape_id() + (fresh ? 1 : 0));
    if (fresh) unvisited.push_back(target);
  };
  for (Object* root : PacketOf(roots_).objects) follow(root);
  while (!unvisited.empty()) {
    Object* object = unvisited.back();
    unvisited.pop_back();
    const Layout& layout = LayoutOf(object);
    // Foreign code may be writing to what cannot move, so for that it is the address that counts.
    if (layout.Is(Layout::kImmobile) || object->Has(header::kPinned) || in_place.Contains(object)) {
      mix(AddressOf(object));
    } else if (layout.contents != Layout::kCustom) {
      mix(HashData(object, layout));
    }
    ForEachSlot(object, layout, [&](Object** slot) { follow(*slot); });
  }
  return hash;
}

void Verifier::CheckUnchanged() const {
  const AddressSet objects = CheckStructure("after");
  // Code in a safe region may have overwritten a stale word before the collector read it.
  std::vector<uintptr_t> words = world_.ThreadRoots().words;
  std::ranges::sort(words);
  for (const uintptr_t word : roots_.words) {
    if (!std::ranges::binary_search(words, word)) return;
  }
  for (const Object* object : roots_.pinned) {
    if (!objects.Contains(object)) {
      Fail("after", absl::StrFormat("the pinned object at %p has moved or gone", object));
    }
  }
  if (Fingerprint() != fingerprint_) {
    Fail("after", "the reachable objects have changed, or one that must not move has moved");
  }
}

}  // namespace gclab
