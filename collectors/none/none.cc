#include "heap/region_collector.h"

namespace gclab {
namespace {

// Never reclaims anything: a floor for overhead figures.
class NoCollector final : public RegionCollector {
 public:
  using RegionCollector::RegionCollector;

  void Collect(Thread& /*thread*/, const CollectionRequest& /*request*/) override {}
  size_t CollectStopped(StoppedWorld& /*world*/, const CollectionRequest& /*request*/) override {
    return heap().budget().used();
  }
};

const bool kNoneRegistered = RegisterCollector<NoCollector>({
    .name = "none",
    .summary = "Never collects, and ignores the budget: a floor for overhead figures",
    .capabilities = {.root_styles = {RootStyle::kConservative}, .collects = false},
});

}  // namespace
}  // namespace gclab
