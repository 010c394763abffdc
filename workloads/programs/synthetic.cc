#include <algorithm>
#include <cmath>

#include "workloads/workload.h"

namespace gclab {
namespace {

class Synthetic final : public StyledWorkload<Synthetic> {
 public:
  explicit Synthetic(const WorkloadInput& input)
      : objects_(CountOf(input, "objects")),
        survival_(input.parameters.Number("survival")),
        mutation_(input.parameters.Number("mutation")),
        cycles_(input.parameters.Number("cycles")),
        oldest_dies_(input.parameters.Text("lifetimes") == "fixed"),
        seed_(input.seed) {
    const auto least = static_cast<double>(input.parameters.Bytes("min_size"));
    const auto most = static_cast<double>(input.parameters.Bytes("max_size"));
    if (least > most) throw UsageError("workload 'synthetic': min_size is larger than max_size");
    double mean = 0;
    for (size_t index = 0; index < kSizeSteps; ++index) {
      const double size =
          least * std::pow(most / least, static_cast<double>(index) / (kSizeSteps - 1));
      words_[index] = (static_cast<size_t>(std::lround(size)) - sizeof(Blob)) / kGranule;
      mean += size / kSizeSteps;
    }
    // Where there is mutation, each kept object comes to have a partner.
    const double per_slot = mean * (1 + (mutation_ > 0 ? 1 : cycles_)) + kGranule;
    const auto live = static_cast<double>(input.parameters.Bytes("live"));
    slots_ = std::max<size_t>(static_cast<size_t>(live / per_slot), 1);
  }

  size_t RequestsPerThread() const override { return objects_ / kObjectsToARequest + 1; }

  template <class M>
  uint64_t Work(M& m, Worker& worker) {
    Random random(seed_);
    const auto kept = m.template NewVarray<Field<Blob>>(slots_);
    for (size_t slot = 0; slot < slots_; ++slot) {
      m.Store(kept, slot, Make(m, random, slot, mutation_ > 0));
    }
    uint64_t sum = 0;
    size_t oldest = 0;
    const auto step = [&](uint64_t serial) {
      const auto fresh = Make(m, random, serial, false);
      sum += Sum(fresh.get());
      if (random.Chance(survival_)) {
        const size_t slot = oldest_dies_ ? oldest++ % slots_ : random.Below(slots_);
        sum += Sum((*kept)[slot].get());
        m.Store(kept, slot, fresh);
      }
      if (random.Chance(mutation_)) {
        const auto partner = MakeOne(m, random, serial);
        m.Store((*kept)[random.Below(slots_)], &Blob::partner, partner);
      }
    };
    for (size_t first = 0; first < objects_; first += kObjectsToARequest) {
      worker.Serve([&] {
        const size_t end = std::min(objects_, first + kObjectsToARequest);
        for (size_t serial = first; serial < end; ++serial) step(serial);
      });
    }
    for (const Field<Blob>& blob : kept->elements()) sum += Sum(blob.get());
    return sum;
  }

 private:
  static constexpr size_t kSizeSteps = 256;
  static constexpr size_t kObjectsToARequest = 100;

  // Fields and then plain words, which no struct can describe: its shape is made at run time.
  struct Blob : VarrayBase {
    uint64_t serial;
    Field<Blob> partner;
  };

  static ShapeId BlobShape() {
    static const ShapeId shape = RegisterShape({.name = "Blob",
                                                .size = sizeof(Blob),
                                                .references = {sizeof(Blob) - kGranule},
                                                .element_size = kGranule});
    return shape;
  }

  static uint64_t Sum(const Blob* blob) {
    return blob->serial + blob->size() + (blob->partner ? blob->partner->serial : 0);
  }

  template <class M>
  LocalIn<M, Blob> MakeOne(M& m, Random& random, uint64_t serial) const {
    auto blob = m.template NewShaped<Blob>(shape_, words_[random.Next() % kSizeSteps]);
    blob->serial = serial;
    return blob;
  }

  template <class M>
  LocalIn<M, Blob> Make(M& m, Random& random, uint64_t serial, bool with_partner) const {
    auto blob = MakeOne(m, random, serial);
    const bool cyclic = random.Chance(cycles_);
    if (cyclic || with_partner) {
      const auto partner = MakeOne(m, random, serial);
      m.Store(blob, &Blob::partner, partner);
      if (cyclic) m.Store(partner, &Blob::partner, blob);
    }
    return blob;
  }

  size_t objects_;
  double survival_;
  double mutation_;
  double cycles_;
  bool oldest_dies_;
  uint64_t seed_;
  ShapeId shape_ = BlobShape();
  std::array<size_t, kSizeSteps> words_{};
  size_t slots_;
};

const bool kSyntheticRegistered = RegisterWorkload<Synthetic>({
    .name = "synthetic",
    .summary = "Sizes, lifetimes, mutation, cycles and the live size are all parameters",
    .parameters =
        {OptionSpec::Integer("objects", 10000000, 1, 100000000000, "Made by each thread"),
         OptionSpec::Bytes("live", 32 * kMiB, kKiB, 1024 * kGiB, "Kept by each thread, roughly"),
         OptionSpec::Bytes("min_size", 32, 32, kGiB, "Sizes are log-uniform, from this"),
         OptionSpec::Bytes("max_size", 256, 32, kGiB, "To this"),
         OptionSpec::Number("survival", 0.05, 0, 1, "The share of objects that replace a kept one"),
         OptionSpec::Choice("lifetimes", {"random", "fixed"},
                            "A random kept object dies, or the oldest"),
         OptionSpec::Number("mutation", 0.02, 0, 1, "Stores into old objects, for each one made"),
         OptionSpec::Number("cycles", 0.1, 0, 1, "The share of objects that are in a cycle")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"objects", "2000000"}, {"live", "8M"}},
    .tiny = {{"objects", "5000"}, {"live", "32K"}},
});

}  // namespace
}  // namespace gclab
