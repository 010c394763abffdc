#include "heap/spaces/page_arena.h"

#include <sys/resource.h>

#include <algorithm>
#include <mutex>

#include "heap/sanitizers.h"

namespace gclab {
namespace {

constexpr size_t kBlockPages = kBlockBytes / kPageBytes;
constexpr size_t kWordBytes = Bitmap::kWordBits * kPageBytes;

size_t AddressSpaceFor(Budget& budget) {
  // A heap that sizes itself makes do with what `ulimit -v` leaves.
  rlimit limit{};
  if (!budget.fixed() && getrlimit(RLIMIT_AS, &limit) == 0) budget.LowerCeiling(limit.rlim_cur / 6);
  return RoundUp(2 * budget.ceiling() + 4 * kMiB, kWordBytes);
}

size_t BytesToTouch(Heap& heap) {
  const HeapOptions& options = heap.options();
  if (!options.touch_pages) return 0;
  return heap.budget().fixed() ? options.budget_bytes
                               : std::max(options.expected_bytes, options.budget_bytes);
}

}  // namespace

PageArena::PageArena(Heap& heap)
    : budget_(heap.budget()),
      touched_bytes_(BytesToTouch(heap)),
      reserves_(!heap.capabilities().moves && budget_.fixed()),
      memory_(AddressSpaceFor(budget_)),
      range_{memory_.begin(), memory_.begin() + AddressSpaceFor(budget_)},
      pages_(range_.size() / kPageBytes),
      used_(NewSideTable<uint64_t>(kWordBytes)),
      resident_(NewSideTable<uint64_t>(kWordBytes)),
      high_water_(range_.begin) {
  UseHugePages({range_.begin, range_.begin + RoundUp(budget_.ceiling(), kPageBytes)});
}

PageArena::~PageArena() { Unpoison(extent().begin, extent().size()); }

uintptr_t PageArena::AddSideTable(size_t entry_bytes, size_t span) {
  const size_t bytes = RoundUp((range_.size() / span + 1) * entry_bytes, kPageBytes);
  const uintptr_t table = side_tables_.emplace_back(bytes, entry_bytes, span).memory.begin();
  if (bytes >= 4 * kMiB) UseHugePages({table, table + bytes});
  charge_per_page_ += (entry_bytes * kPageBytes + span - 1) / span;
  return table;
}

void PageArena::Prepare() {
  if (touched_bytes_ == 0) return;
  const size_t bytes = std::min(capacity(), RoundUp(touched_bytes_, kPageBytes));
  TouchPages({range_.begin, range_.begin + bytes});
  resident_pages_ = bytes / kPageBytes;
  resident_.Set<Access::kExclusive>(0, resident_pages_);
  for (const SideTable& table : side_tables_) {
    const uintptr_t begin = table.memory.begin();
    TouchPages({begin, begin + RoundUp(bytes / table.span * table.entry_bytes, kPageBytes)});
  }
}

void PageArena::RenewLargeReserve() { earlier_large_bytes_ = large_bytes_.exchange(0); }

size_t PageArena::LargeReserve() const {
  if (!reserves_ || budget_.struggling()) return 0;
  const size_t large = std::max<size_t>(large_bytes_, earlier_large_bytes_);
  return std::min(large + budget_.owned() / 2, budget_.limit() / 6);
}

size_t PageArena::room() const {
  const size_t limit = budget_.limit();
  return (limit - std::min(limit, budget_.used() + LargeReserve())) / charge_per_page_ * kPageBytes;
}

size_t PageArena::capacity() const {
  const size_t limit = budget_.limit();
  return (limit - std::min(limit, budget_.owned())) / charge_per_page_ * kPageBytes;
}

template <class Search>
uintptr_t PageArena::Acquire(size_t count, Search search) {
  if (!budget_.TryCharge(count * charge_per_page_)) return 0;
  const std::lock_guard lock(lock_);
  const size_t first = search();
  if (first + count > pages_) {
    budget_.Refund(count * charge_per_page_);
    return 0;
  }
  used_.Set<Access::kExclusive>(first, count);
  if (const size_t fresh = count - resident_.Count(first, count)) {
    resident_.Set<Access::kExclusive>(first, count);
    resident_pages_ += fresh;
  }
  TrimLocked();
  const uintptr_t begin = range_.begin + first * kPageBytes;
  const uintptr_t end = RoundUp(begin + count * kPageBytes, kBlockBytes);
  if (end > high_water_) high_water_ = end;
  Unpoison(begin, count * kPageBytes);
  return begin;
}

uintptr_t PageArena::AcquireBlock() {
  if (LargeReserve() != 0 && room() < kBlockBytes) return 0;
  return Acquire(kBlockPages, [&] {
    while (true) {
      block_hint_ = RoundUp(used_.Find<false>(block_hint_, pages_), kBlockPages);
      if (block_hint_ >= pages_ || used_.Count(block_hint_, kBlockPages) == 0) return block_hint_;
      block_hint_ += kBlockPages;
    }
  });
}

uintptr_t PageArena::AcquirePages(size_t count) {
  large_bytes_ += count * kPageBytes;
  const auto search_from = [&](size_t first) {
    while (true) {
      first = used_.Find<false>(first, pages_);
      if (first + count > pages_) return pages_;
      const size_t end = used_.Find<true>(first, first + count);
      if (end == first + count) return first;
      first = end;
    }
  };
  return Acquire(count, [&] {
    run_hint_ = search_from(run_hint_);
    if (run_hint_ == pages_) run_hint_ = search_from(0);
    return run_hint_;
  });
}

void PageArena::Release(Range pages) {
  const size_t first = (pages.begin - range_.begin) / kPageBytes;
  const size_t count = pages.size() / kPageBytes;
  Poison(pages.begin, pages.size());
  {
    const std::lock_guard lock(lock_);
    used_.Clear(first, count);
    block_hint_ = std::min(block_hint_, first / kBlockPages * kBlockPages);
    run_hint_ = std::min(run_hint_, first);
  }
  budget_.Refund(count * charge_per_page_);
}

void PageArena::Trim() {
  const std::lock_guard lock(lock_);
  TrimLocked();
}

void PageArena::TrimLocked() {
  const size_t allowed = capacity() / kPageBytes;
  // Some slack, so that pages are not given back and faulted in again a few at a time.
  if (resident_pages_ <= allowed + allowed / 32 + 8 * kMiB / kPageBytes) return;
  const size_t top = std::max((high_water_ - range_.begin) / kPageBytes,
                              std::min(touched_bytes_, budget_.ceiling()) / kPageBytes);
  for (size_t word = top / Bitmap::kWordBits + 1; word-- > 0 && resident_pages_ > allowed;) {
    uint64_t idle = resident_.Word(word) & ~used_.Word(word);
    while (idle != 0) {
      const auto offset = static_cast<size_t>(std::countr_zero(idle));
      const auto count = static_cast<size_t>(std::countr_one(idle >> offset));
      const size_t first = word * Bitmap::kWordBits + offset;
      ReturnPages({range_.begin + first * kPageBytes, range_.begin + (first + count) * kPageBytes});
      resident_.Clear(first, count);
      resident_pages_ -= count;
      idle = resident_.Word(word) & ~used_.Word(word);
    }
  }
}

}  // namespace gclab
