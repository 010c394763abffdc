// What `verify` finds in a running program.

#include "absl/cleanup/cleanup.h"
#include "harness/validation/tests/scanner_test.h"

namespace gclab::test {
namespace {

template <auto kScan>
std::string LiveFinding(bool barrier = true) {
  Heap heap({.collector = "compacting", .gc_threads = 1, .verify = true});
  try {
    heap.Attach("test", [&](Mutator& m) {
      const auto stack = m.New<Scanned<kScan>>();
      // A heap that is found unsound runs no destructors.
      const absl::Cleanup free = [&] { std::vector<Item>().swap(stack->items); };
      for (int count = 0; count < 3; ++count) stack->Push(m, m.NewVarray<char>(1));
      if (!barrier) stack->items.push_back(stack->items.front());
      m.Collect();
    });
  } catch (const ScannerFault& fault) {
    EXPECT_THAT(fault.finding.path, HasSubstr("a Local of thread 'test'"));
    return std::string(IdOf(fault.finding.fault));
  }
  return "none";
}

TEST(LiveScannerTest, VerifyHoldsScannersToTheirBarriers) {
  EXPECT_EQ(LiveFinding<ScanAll>(), "none");
  EXPECT_EQ(LiveFinding<ScanAll>(false), "missing-barrier");
  EXPECT_EQ(LiveFinding<[](Stack& stack, Scanner& scanner) {
              for (size_t at = 1; at < stack.items.size(); ++at) Trace(scanner, stack.items[at]);
            }>(),
            "missed-edge");
  EXPECT_EQ(LiveFinding<[](Stack& stack, Scanner& scanner) {
              Trace(scanner, stack.items, stack.items);
            }>(),
            "duplicate-edge");
  EXPECT_EQ(LiveFinding<[](Stack& stack, Scanner& scanner) {
              Trace(scanner, stack.items);
              scanner.Bare(At(24));
            }>(),
            "not-a-pointer");
}

}  // namespace
}  // namespace gclab::test
