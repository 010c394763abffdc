#include "collectors/tests/suite.h"

#include "absl/strings/str_replace.h"

namespace gclab::test {
namespace {

std::string TestName(const testing::TestParamInfo<std::string>& info) {
  return absl::StrReplaceAll(info.param, {{"-", "_"}, {":roots=", "_"}});
}

std::vector<std::string> Reclaiming() {
  std::vector<std::string> all = EveryConfiguration();
  std::erase_if(all, [](const std::string& text) {
    return !CollectorChoice(text).info->capabilities.collects;
  });
  return all;
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Every, CollectorTest, testing::ValuesIn(EveryConfiguration()), TestName);
INSTANTIATE_TEST_SUITE_P(Every, ReclaimingTest, testing::ValuesIn(Reclaiming()), TestName);

}  // namespace gclab::test
