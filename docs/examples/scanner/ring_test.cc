#include "harness/validation/gtest.h"
#include "mended.h"

TEST(RingTest, ItsScannerIsSound) { EXPECT_TRUE(gclab::ScansSoundly(RingRecipe<MendedRing>())); }
