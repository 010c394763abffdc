#include "heap/scan_report.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "heap/heap.h"
#include "heap/stack.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

class Reporter final : public Scanner {
 public:
  Reporter(const Object* object, const std::vector<Range>& memory, ScanReport& report)
      : header_(AddressOf(object)), memory_(memory), report_(report) {
    ForEachWord([&](uintptr_t address) { before_.push_back(PeekWord(address)); });
  }

  void Slot(Object** slot) override { Note(AddressOf(slot), *slot, false); }
  void Tagged(uintptr_t* word, uintptr_t tag_mask) override {
    Note(AddressOf(word), At(*word & ~tag_mask), false);
  }
  void Bare(Object* target) override { Note(0, target, true); }

  void Compare() {
    auto expected = before_.begin();
    ForEachWord([&](uintptr_t address) {
      if (PeekWord(address) != *expected++ && report_.written == 0) report_.written = address;
    });
  }

 private:
  template <class Visit>
  void ForEachWord(Visit visit) const {
    for (const Range range : memory_) {
      for (uintptr_t at = range.begin; at + kGranule <= range.end; at += kGranule) {
        if (at != header_) visit(at);
      }
    }
  }

  void Note(uintptr_t slot, Object* target, bool bare) {
    // A lock is let go by the end of the scan, so it shows only from inside.
    if (!std::exchange(compared_, true)) Compare();
    const Range frames = {AddressOf(__builtin_frame_address(0)), top_};
    report_.stack_bytes = std::max(report_.stack_bytes, frames.size());
    if (target != nullptr)
      report_.edges.push_back({frames.Contains(slot) ? 0 : slot, target, bare});
  }

  uintptr_t header_;
  const std::vector<Range>& memory_;
  ScanReport& report_;
  std::vector<uintptr_t> before_;
  uintptr_t top_ = AddressOf(__builtin_frame_address(0)) + 1024;
  bool compared_ = false;
};

}  // namespace

ScanReport ScanReport::Of(Heap& heap, Object* object) { return Of(object, MemoryOf(heap, object)); }

ScanReport ScanReport::Of(Object* object, const std::vector<Range>& memory) {
  ScanReport report;
  if (const auto scan = ShapeOf(object).scan) {
    Reporter reporter(object, memory, report);
    scan(object, reporter);
    reporter.Compare();
  }
  return report;
}

std::vector<Range> MemoryOf(Heap& heap, const Object* object) {
  std::vector<Range> memory = heap.owned_memory().BlocksOf(object);
  memory.insert(memory.begin(), {AddressOf(object), AddressOf(object) + SizeOf(object)});
  return memory;
}

std::string PlaceIn(const std::vector<Range>& memory, uintptr_t address) {
  if (address == 0) return "";
  for (const Range& range : memory) {
    if (!range.Contains(address)) continue;
    std::string offset = absl::StrFormat("offset %d", address - range.begin);
    if (&range == &memory.front()) return offset;
    return absl::StrFormat("%s of a %d-byte block that it owns", offset, range.size());
  }
  return "memory outside the object";
}

}  // namespace gclab
