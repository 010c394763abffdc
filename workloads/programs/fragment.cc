#include <algorithm>

#include "workloads/workload.h"

namespace gclab {
namespace {

class Fragment final : public StyledWorkload<Fragment> {
 public:
  explicit Fragment(const WorkloadInput& input)
      : fill_bytes_(input.parameters.Bytes("fill")),
        one_in_(CountOf(input, "one_in")),
        rounds_(CountOf(input, "rounds")),
        seed_(input.seed) {}

  template <class M>
  uint64_t Work(M& m, Worker& /*worker*/) {
    Random random(seed_);
    uint64_t sum = 0;
    // Each size's survivors last until that size comes round again.
    const auto survivors = m.template NewVarray<Field<Shelf>>(kSizes.size());
    for (size_t step = 0; step < rounds_ * kSizes.size(); ++step) {
      const size_t which = step % kSizes.size();
      if (Shelf* shelf = (*survivors)[which].get()) sum += Sum(*shelf);
      m.Store(survivors, which, FillAndThin(m, kSizes[which], random));
    }
    for (const Field<Shelf>& shelf : survivors->elements()) sum += Sum(*shelf.get());
    return sum;
  }

  uint64_t Answer() const {
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t step = 0; step < rounds_ * kSizes.size(); ++step) {
      for (size_t group = 0; group < Groups(kSizes[step % kSizes.size()]); ++group) {
        sum += 2 * (group * one_in_ + random.Below(one_in_));
      }
    }
    return sum;
  }

 private:
  using Words = Varray<uint64_t>;
  using Shelf = Varray<Field<Words>>;
  static constexpr std::array<size_t, 5> kSizes = {48, 160, 512, 1600, 5000};

  size_t Groups(size_t size) const { return std::max<size_t>(fill_bytes_ / size / one_in_, 1); }

  static uint64_t Sum(Shelf& shelf) {
    uint64_t sum = 0;
    for (const Field<Words>& item : shelf.elements()) {
      sum += item->elements().front() + item->elements().back();
    }
    return sum;
  }

  template <class M>
  [[gnu::noinline]] LocalIn<M, Shelf> FillAndThin(M& m, size_t size, Random& random) const {
    // A shelf for each group, so that no one array is so large that it decides the outcome.
    const auto groups = m.template NewVarray<Field<Shelf>>(Groups(size));
    for (size_t group = 0; group < groups->size(); ++group) {
      const auto shelf = m.template NewVarray<Field<Words>>(one_in_);
      for (size_t index = 0; index < one_in_; ++index) {
        const auto item = m.template NewUnfilledVarray<uint64_t>((size - sizeof(Words)) / kGranule);
        std::ranges::fill(item->elements(), group * one_in_ + index);
        m.Store(shelf, index, item);
      }
      m.Store(groups, group, shelf);
    }
    auto kept = m.template NewVarray<Field<Words>>(groups->size());
    for (size_t group = 0; group < kept->size(); ++group) {
      m.Store(kept, group, (*(*groups)[group].get())[random.Below(one_in_)]);
      m.Poll();
    }
    return kept;
  }

  size_t fill_bytes_;
  size_t one_in_;
  size_t rounds_;
  uint64_t seed_;
};

const bool kFragmentRegistered = RegisterWorkload<Fragment>({
    .name = "fragment",
    .summary = "Fills the heap with one size, keeps a scattered few, and moves on to a larger size",
    .parameters = {OptionSpec::Bytes("fill", 32 * kMiB, kKiB, 1024 * kGiB,
                                     "Of each size, live at once"),
                   OptionSpec::Integer("one_in", 16, 1, 1000000, "One in this many is kept"),
                   OptionSpec::Integer("rounds", 8, 1, 1000000, "Times through the five sizes")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"fill", "8M"}},
    .tiny = {{"fill", "64K"}, {"rounds", "2"}},
});

}  // namespace
}  // namespace gclab
