#include "heap/region_collector.h"

namespace gclab {
namespace {

class Conservative final : public RegionCollector {
 public:
  using RegionCollector::RegionCollector;

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    MarkFromRoots(world);
    return Sweep(world).live_bytes;
  }
};

const bool kConservativeRegistered = RegisterCollector<Conservative>({
    .name = "conservative",
    .summary = "Non-moving mark-region, with stacks scanned conservatively and the heap exactly",
    .capabilities = {.root_styles = {RootStyle::kConservative, RootStyle::kPrecise}},
});

}  // namespace
}  // namespace gclab
