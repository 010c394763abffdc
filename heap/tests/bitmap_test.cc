#include "heap/spaces/bitmap.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <span>

namespace gclab {
namespace {

RC_GTEST_PROP(BitmapTest, AgreesWithAnArrayOfBools, ()) {
  constexpr size_t kBits = 320;
  std::array<uint64_t, kBits / 64> words{};
  std::array<bool, kBits> model{};
  const Bitmap bitmap(words.data());
  const auto below = [](size_t bound) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, bound));
  };
  for (int step = 0; step < 20; ++step) {
    const size_t first = below(kBits);
    const size_t count = below(kBits - first + 1);
    const auto span = std::span(model).subspan(first, count);
    RC_ASSERT(bitmap.Count(first, count) == static_cast<size_t>(std::ranges::count(span, true)));
    RC_ASSERT(bitmap.Find<true>(first, first + count) - first ==
              static_cast<size_t>(std::ranges::find(span, true) - span.begin()));
    RC_ASSERT(bitmap.Find<false>(first, first + count) - first ==
              static_cast<size_t>(std::ranges::find(span, false) - span.begin()));
    size_t start = first;
    while (start > 0 && model[start - 1]) --start;
    RC_ASSERT(bitmap.RunStart(first, 0) == start);

    const size_t action = below(3);
    if (action == 0) bitmap.Clear(first, count);
    if (action == 1) bitmap.Set<Access::kShared>(first, count);
    if (action == 2) bitmap.Set<Access::kExclusive>(first, count);
    std::ranges::fill(span, action != 0);
  }
}

}  // namespace
}  // namespace gclab
