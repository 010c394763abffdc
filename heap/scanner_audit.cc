#include "heap/scanner_audit.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "heap/scan_report.h"
#include "heap/stack.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

constexpr uintptr_t kLeastAddress = 65536;

bool Counted(const Object* holder) {
  const Layout& layout = LayoutOf(holder);
  return layout.contents == Layout::kCustom && layout.Is(Layout::kImmobile);
}

// Whether the shape's offsets, and not its scanner, describe the slot.
bool Described(const Object* holder, uintptr_t slot) {
  const Shape& shape = ShapeOf(holder);
  const uintptr_t offset = slot - AddressOf(holder);
  if (offset >= SizeOf(holder)) return false;
  if (offset < shape.size) return std::ranges::binary_search(shape.references, offset);
  return std::ranges::binary_search(shape.element_references,
                                    (offset - shape.size) % shape.element_size);
}

// A word that points to an object, but that nothing reported.
uintptr_t FindUnreported(const Object* holder, const std::vector<Range>& memory,
                         const ScanReport& report, const AddressSet& objects) {
  absl::flat_hash_set<const Object*> reported = {holder};
  for (const ScanReport::Edge& edge : report.edges) reported.insert(edge.target);
  for (const Range range : memory) {
    for (uintptr_t at = range.begin; at + kGranule <= range.end; at += kGranule) {
      const Object* target = At(PeekWord(at));
      if (objects.Contains(target) && !reported.contains(target) && !Described(holder, at)) {
        return at;
      }
    }
  }
  return 0;
}

}  // namespace

void ScannerAudit::Forget(const void* memory) {
  const std::lock_guard lock(mutex_);
  balances_.erase(memory);
}

void ScannerAudit::StartEmpty(const Object* holder) {
  if (!Counted(holder)) return;
  const std::lock_guard lock(mutex_);
  balances_[holder] = 0;
}

int64_t& ScannerAudit::BalanceOf(Object* holder) {
  const auto [entry, fresh] = balances_.try_emplace(holder);
  if (fresh) entry->second = std::ssize(ScanReport::Of(holder, {}).edges);
  return entry->second;
}

void ScannerAudit::BeforeChange(Object* holder) {
  if (!Counted(holder)) return;
  const std::lock_guard lock(mutex_);
  BalanceOf(holder);
}

void ScannerAudit::Count(const Write& write) {
  if (!Counted(write.holder) || Described(write.holder, AddressOf(write.slot))) return;
  const std::lock_guard lock(mutex_);
  BalanceOf(write.holder) += int{write.new_value != nullptr} - int{write.old_value != nullptr};
}

std::optional<Finding> ScannerAudit::Check(Object* holder, const AddressSet& objects,
                                           absl::flat_hash_set<uintptr_t>& slots) {
  const std::vector<Range> memory = MemoryOf(heap_, holder);
  const auto found = [&](Fault fault, uintptr_t address, std::string detail) {
    return Finding{fault, ShapeOf(holder).name, PlaceIn(memory, address), std::move(detail)};
  };
  // Foreign code in a safe region may be writing to the object, so only the reports are compared.
  const ScanReport report = ScanReport::Of(holder, {});
  if (report.edges != ScanReport::Of(holder, {}).edges) {
    return found(Fault::kSideEffect, 0, "a second scan reports something else");
  }
  if (report.stack_bytes > kMaxScannerStack) {
    return found(Fault::kDeepRecursion, 0,
                 absl::StrFormat("the scanner used %d bytes of stack", report.stack_bytes));
  }
  for (const ScanReport::Edge& edge : report.edges) {
    if (edge.slot != 0 && (!slots.insert(edge.slot).second || Described(holder, edge.slot))) {
      return found(Fault::kDuplicateEdge, edge.slot, "a slot is reported twice");
    }
  }
  const std::lock_guard lock(mutex_);
  const int64_t reported = std::ssize(report.edges);
  const int64_t stored = Counted(holder) ? BalanceOf(holder) : reported;
  for (const ScanReport::Edge& edge : report.edges) {
    if (!objects.Contains(edge.target)) {
      // With the count right, this was a reference once.
      const bool stale =
          Counted(holder) && stored == reported && AddressOf(edge.target) >= kLeastAddress;
      return found(stale ? Fault::kStaleAfterMove : Fault::kNotAPointer, edge.slot,
                   absl::StrFormat("it reports %p, which is not an object", edge.target));
    }
    if (edge.bare && !edge.target->Has(header::kPinned)) {
      return found(Fault::kStaleAfterMove, 0,
                   "it reports a reference by value, but did not get it from Edit::AddBare");
    }
  }
  if (reported == stored) return std::nullopt;
  const std::string counts =
      absl::StrFormat("it reports %d references, but its barriers leave %d", reported, stored);
  if (reported > stored) return found(Fault::kMissingBarrier, 0, counts);
  return found(Fault::kMissedEdge, FindUnreported(holder, memory, report, objects), counts);
}

}  // namespace gclab
