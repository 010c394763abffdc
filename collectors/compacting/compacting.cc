#include "heap/region_collector.h"
#include "heap/spaces/compactor.h"

namespace gclab {
namespace {

class Compacting final : public RegionCollector {
 public:
  using RegionCollector::RegionCollector;

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& request) override {
    const RootSet roots = MarkFromRoots(world);
    world.BeginPhase("compact");
    heap().events().Count("moved_bytes", compactor_.Compact(region_, roots, request.thorough));
    return Sweep(world).live_bytes;
  }

 private:
  Compactor compactor_{arena_, live_, heap().workers()};
};

const bool kCompactingRegistered = RegisterCollector<Compacting>({
    .name = "compacting",
    .summary = "Parallel sliding compaction around what is pinned, for the smallest heap",
    .capabilities = {.root_styles = {RootStyle::kPrecise, RootStyle::kConservative}, .moves = true},
});

}  // namespace
}  // namespace gclab
