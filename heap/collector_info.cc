#include "heap/collector_info.h"

#include <utility>

namespace gclab {

Registry<CollectorInfo>& Collectors() {
  static Registry<CollectorInfo> registry("collector");
  return registry;
}

bool RegisterCollector(CollectorInfo info) {
  if (info.capabilities.root_styles.size() > 1) {
    std::vector<std::string> names;
    names.reserve(info.capabilities.root_styles.size());
    for (const RootStyle style : info.capabilities.root_styles) names.emplace_back(NameOf(style));
    info.options.push_back(
        OptionSpec::Choice("roots", std::move(names), "How each thread's references are found"));
  }
  return Collectors().Add(std::move(info));
}

std::string CollectorThat(bool Capabilities::* can) {
  for (const std::string& name : Collectors().Names()) {
    if (Collectors().Find(name).capabilities.*can) return name;
  }
  throw Unsupported("no collector has the capability that this needs");
}

CollectorChoice::CollectorChoice(std::string_view text) {
  const NamedSettings parsed = ParseNamedSettings(text);
  info = &Collectors().Find(parsed.name);
  options = Options("collector '" + info->name + "'", info->options, parsed.settings);
  const std::vector<RootStyle>& styles = info->capabilities.root_styles;
  for (const RootStyle style : styles) {
    if (styles.size() == 1 || options.Text("roots") == NameOf(style)) root_style = style;
  }
}

}  // namespace gclab
