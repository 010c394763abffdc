// The verifier against collectors that are broken on purpose.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "heap/gclab.h"
#include "heap/region_collector.h"
#include "heap/spaces/compactor.h"
#include "heap/tracing/marker.h"

namespace gclab {
namespace {

class Broken final : public RegionCollector {
 public:
  Broken(Heap& heap, const Options& options)
      : RegionCollector(heap), fault_(options.Text("fault")) {}

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    RootSet roots = world.Roots();
    const MarkPacket exact = PacketOf(roots);
    Mark(world, fault_ == "missed-root" ? MarkPacket() : exact, {});
    Object* last = exact.objects.back();
    if (fault_ == "lost-child")
      live_.RemoveRange({AddressOf(WordsOf(last)[1]), AddressOf(WordsOf(last)[1]) + 24});
    if (fault_ == "changed-data") WordsOf(last)[2] = nullptr;
    if (fault_ == "stale-handle") roots.slots.clear();
    if (fault_ != "lost-child") compactor_.Compact(region_, roots, /*thorough=*/true);
    return Sweep(world).live_bytes;
  }

 private:
  std::string fault_;
  Compactor compactor_{arena_, live_, heap().workers()};
};

const bool kBrokenRegistered = RegisterCollector<Broken>(
    {.name = "broken",
     .summary = "",
     .capabilities = {.moves = true},
     .options = {OptionSpec::Choice(
         "fault", {"none", "missed-root", "lost-child", "changed-data", "stale-handle"}, "")}});

struct Link : Object {
  Field<Link> next;
  uint64_t value;
  static constexpr auto kShape = Fields(&Link::next);
};

void CollectUnder(const std::string& fault) {
  Heap heap({.collector = "broken:fault=" + fault, .budget_bytes = kMiB, .verify = true});
  heap.Attach("main", [](Mutator& m) {
    m.NewVarray<char>(2000);
    const auto head = m.New<Link>(m.New<Link>(), uint64_t{5});
    m.Collect();
  });
}

TEST(VerifierTest, PassesASoundCollectorAndCatchesEachFault) {
  EXPECT_NO_THROW(CollectUnder("none"));
  for (const char* fault : {"missed-root", "lost-child", "changed-data", "stale-handle"}) {
    EXPECT_THROW(CollectUnder(fault), HeapCorrupt) << fault;
  }
}

TEST(VerifierTest, CatchesAStoreThatMissedTheBarrier) {
  Heap heap({.collector = "generational:roots=precise",
             .budget_bytes = 4 * kMiB,
             .verify = true,
             .stress = 5});
  const auto bypass = [](Mutator& m) {
    const auto old = m.New<Link>();
    m.Collect();
    *old->next.slot() = m.New<Link>().get();
    for (int index = 0; index < 10; ++index) m.New<Link>();
  };
  EXPECT_THAT([&] { heap.Attach("main", bypass); },
              testing::ThrowsMessage<HeapCorrupt>(testing::HasSubstr("offset 8 of the Link")));
}

}  // namespace
}  // namespace gclab
