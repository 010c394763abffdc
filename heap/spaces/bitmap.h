#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace gclab {

// Whether other threads may be changing the same words.
enum class Access : uint8_t { kExclusive, kShared };

// A view of bits in words. Loads acquire and stores release, in ascending order, so whoever sees a
// bit set also sees the bits set before it, and what was written before those.
class Bitmap {
 public:
  static constexpr size_t kWordBits = 64;

  explicit Bitmap(uint64_t* words) : words_(words) {}

  uint64_t* words() const { return words_; }
  uint64_t Word(size_t index) const { return __atomic_load_n(words_ + index, __ATOMIC_ACQUIRE); }
  bool Test(size_t bit) const { return (Word(bit / kWordBits) >> bit % kWordBits & 1) != 0; }

  template <Access kAccess>
  [[gnu::always_inline]] void Set(size_t first, size_t count) const {
    ForEachMask(first, count, [this](size_t index, uint64_t mask) {
      if (kAccess == Access::kShared && mask != kAll) {
        __atomic_fetch_or(words_ + index, mask, __ATOMIC_RELEASE);
      } else {
        __atomic_store_n(words_ + index, Word(index) | mask, __ATOMIC_RELEASE);
      }
    });
  }

  void Clear(size_t first, size_t count) const {
    ForEachMask(first, count, [this](size_t index, uint64_t mask) {
      if (mask != kAll) {
        __atomic_fetch_and(words_ + index, ~mask, __ATOMIC_RELEASE);
      } else {
        __atomic_store_n(words_ + index, 0, __ATOMIC_RELEASE);
      }
    });
  }

  size_t Count(size_t first, size_t count) const {
    size_t set = 0;
    ForEachMask(first, count, [&](size_t index, uint64_t mask) {
      set += static_cast<size_t>(std::popcount(Word(index) & mask));
    });
    return set;
  }

  // The first bit from `from` that equals kValue, or `end`.
  template <bool kValue>
  size_t Find(size_t from, size_t end) const {
    if (from >= end) return end;
    const auto matches = [this](size_t index) { return kValue ? Word(index) : ~Word(index); };
    size_t index = from / kWordBits;
    uint64_t found = matches(index) & kAll << from % kWordBits;
    for (const size_t last = (end - 1) / kWordBits; found == 0; found = matches(++index)) {
      if (index == last) return end;
    }
    return std::min(index * kWordBits + static_cast<size_t>(std::countr_zero(found)), end);
  }

  // Where the run of set bits that holds `bit` begins, but not below `floor`, which starts a word.
  size_t RunStart(size_t bit, size_t floor) const {
    size_t index = bit / kWordBits;
    uint64_t clear = ~Word(index) & ~(kAll << bit % kWordBits);
    while (clear == 0 && index > floor / kWordBits) clear = ~Word(--index);
    return index * kWordBits + static_cast<size_t>(std::bit_width(clear));
  }

 private:
  static constexpr uint64_t kAll = ~uint64_t{0};

  template <class Apply>
  [[gnu::always_inline]] static void ForEachMask(size_t first, size_t count, Apply apply) {
    size_t index = first / kWordBits;
    const size_t offset = first % kWordBits;
    if (offset + count < kWordBits) [[likely]] {
      if (count != 0) apply(index, ((uint64_t{1} << count) - 1) << offset);
      return;
    }
    apply(index++, kAll << offset);
    for (count -= kWordBits - offset; count >= kWordBits; count -= kWordBits) apply(index++, kAll);
    if (count != 0) apply(index, (uint64_t{1} << count) - 1);
  }

  uint64_t* words_;
};

}  // namespace gclab
