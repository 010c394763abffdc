#include "heap/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "heap/collector_info.h"

namespace gclab {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(OptionsTest, SizesArePowersOf1024HoweverTheyAreSpelled) {
  for (const char* text : {"64M", "64m", "64MB", "64 MiB", " 65536k ", "0.0625G", "67108864"}) {
    EXPECT_EQ(ParseBytes(text), 67108864U) << text;
  }
  for (const char* text : {"", "M", "-1M", "64X", "1.5", "1e99G", "1.2.3M"})
    EXPECT_FALSE(ParseBytes(text)) << text;
}

TEST(OptionsTest, AMistakeNamesTheChoices) {
  EXPECT_THAT([] { CollectorChoice("generatoinal"); },
              ThrowsMessage<UsageError>(HasSubstr("did you mean 'generational'")));
  EXPECT_THAT([] { CollectorChoice("refcount:cycle=off"); },
              ThrowsMessage<UsageError>(HasSubstr("Valid choices: cycles")));
  EXPECT_THAT([] { CollectorChoice("generational:nursery=lots"); },
              ThrowsMessage<UsageError>(HasSubstr("must be a size")));
}

TEST(OptionsTest, OnlyChangesAreShown) {
  const CollectorChoice choice("generational: nursery=4096k, roots=conservative");
  EXPECT_EQ(choice.options.changed(), (Settings{{"nursery", "4M"}}));
}

}  // namespace
}  // namespace gclab
