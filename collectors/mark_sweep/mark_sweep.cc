#include "heap/cell_collector.h"

namespace gclab {
namespace {

class MarkSweep final : public CellCollector {
 public:
  using CellCollector::CellCollector;

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    MarkFromRoots(world);
    return BeginSweep(world);
  }
};

const bool kMarkSweepRegistered = RegisterCollector<MarkSweep>({
    .name = "mark-sweep",
    .summary = "Size classes, parallel marking and lazy sweeping",
    .capabilities = {.root_styles = {RootStyle::kPrecise, RootStyle::kConservative},
                     .records = true},
});

}  // namespace
}  // namespace gclab
