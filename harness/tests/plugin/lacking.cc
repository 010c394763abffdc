// A collector that cannot do everything, and says so.

#include "heap/cell_collector.h"

namespace gclab {
namespace {

class Lacking final : public CellCollector {
 public:
  using CellCollector::CellCollector;

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    MarkFromRoots(world);
    return BeginSweep(world);
  }
};

const bool kLackingRegistered = RegisterCollector<Lacking>({
    .name = "lacking",
    .summary = "One thread, with no weak references or finalisers",
    .capabilities = {.threads = false, .weak_references = false, .finalisers = false},
});

}  // namespace
}  // namespace gclab
