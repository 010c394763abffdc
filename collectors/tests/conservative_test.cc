#include "collectors/tests/suite.h"

namespace gclab::test {
namespace {

constexpr uintptr_t kDisguise = 0x5555555555555555;

// An address that no scan can recognise.
[[gnu::noinline]] uintptr_t MakeDisguised(Mutator& m, size_t offset) {
  const auto words = m.NewVarray<uint64_t>(20);
  std::ranges::fill(words->elements(), 77);
  return (AddressOf(words.get()) + offset) ^ kDisguise;
}

void CollectAndOverwrite(Mutator* m) {
  m->Collect();
  for (int index = 0; index < 3000; ++index) m->NewVarray<uint64_t>(20);
}

void ExpectIntact(uintptr_t address) {
  EXPECT_EQ(std::ranges::count(At<Varray<uint64_t>>(address)->elements(), 77), 20);
}

}  // namespace

TEST_P(ReclaimingTest, InteriorAndEndPointersKeepAnArray) {
  if (heap().root_style() != RootStyle::kConservative) return;
  for (const size_t offset : {0, 101, 16 + 20 * 8}) {
    Attached([offset](Mutator& m) {
      const uintptr_t disguised = MakeDisguised(m, offset);
      ScrubStack();
      const volatile uintptr_t only_holder = disguised ^ kDisguise;
      CollectAndOverwrite(&m);
      ExpectIntact(only_holder - offset);
    });
  }
}

#ifdef __x86_64__
// Calls `body(m)` with the undisguised word in one register alone, and returns that register.
#define GCLAB_HOLD_IN(name)                                                                    \
  extern "C" uintptr_t HoldIn_##name(Mutator* m, uintptr_t disguised, void (*body)(Mutator*)); \
  asm(".pushsection .text\nHoldIn_" #name ": push %" #name                                     \
      "\n movabs $0x5555555555555555, %" #name "\n xor %rsi, %" #name                          \
      "\n call *%rdx\n mov %" #name ", %rax\n pop %" #name "\n ret\n.popsection");
GCLAB_HOLD_IN(rbx)
GCLAB_HOLD_IN(rbp)
GCLAB_HOLD_IN(r12)
GCLAB_HOLD_IN(r13)
GCLAB_HOLD_IN(r14)
GCLAB_HOLD_IN(r15)

TEST_P(ReclaimingTest, EachCalleeSavedRegisterIsARoot) {
  if (heap().root_style() != RootStyle::kConservative) return;
  for (const auto hold : {HoldIn_rbx, HoldIn_rbp, HoldIn_r12, HoldIn_r13, HoldIn_r14, HoldIn_r15}) {
    Attached([hold](Mutator& m) {
      const uintptr_t disguised = MakeDisguised(m, 0);
      ScrubStack();
      ExpectIntact(hold(&m, disguised, CollectAndOverwrite));
    });
  }
}
#endif

TEST_P(ReclaimingTest, AStaleWordBringsNothingBack) {
  Root<Cell> neighbour;
  uintptr_t disguised = 0;
  Attached([&](Mutator& m) {
    neighbour = Root(m, m.New<Cell>());
    disguised = AddressOf(MakeList(m, 100).get()) ^ kDisguise;
  });
  CollectDetached();
  Attached([&](Mutator& m) {
    const volatile uintptr_t stale = disguised ^ kDisguise;
    m.Collect();
    EXPECT_NE(stale, 0U);
  });
  EXPECT_EQ(Count<Cell>(), 1U);
}

}  // namespace gclab::test
