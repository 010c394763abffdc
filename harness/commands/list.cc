#include <iostream>

#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "harness/command.h"
#include "harness/json.h"
#include "heap/collector_info.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

class ListCommand : public Command {
 public:
  void Declare(Arguments& arguments) override { arguments.Switch("--json", json_, "Print JSON"); }

  ExitCode Run() override {
    if (json_) {
      const Json all = {{"collectors", Describe(Collectors())},
                        {"workloads", Describe(Workloads())}};
      std::cout << Dump(all) << '\n';
      return ExitCode::kDone;
    }
    std::cout << "Collectors (--collector NAME[:key=value,...])\n";
    for (const std::string& name : Collectors().Names()) {
      const CollectorInfo& info = Collectors().Find(name);
      Print(name, info.summary + (name == kDefaultCollector ? " (default)" : ""), info.options);
    }
    std::cout << "\nWorkloads (--set key=value)\n";
    for (const std::string& name : Workloads().Names()) {
      const WorkloadInfo& info = Workloads().Find(name);
      Print(name, info.summary + (info.needs_file ? " (needs a file)" : ""), info.parameters);
    }
    return ExitCode::kDone;
  }

 private:
  static void Print(const std::string& name, const std::string& summary,
                    const std::vector<OptionSpec>& options) {
    std::cout << absl::StrFormat("  %-16s %s\n", name, summary);
    for (const OptionSpec& option : options) {
      std::string shown = option.fallback;
      if (!option.choices.empty()) shown = absl::StrJoin(option.choices, "|");
      if (option.type == OptionSpec::Type::kBytes)
        shown = SpellBytes(ParseBytes(shown).value_or(0));
      std::cout << absl::StrFormat("      %-28s %s\n", option.name + "=" + shown, option.help);
    }
  }

  static Json Describe(const OptionSpec& option) {
    Json entry = {{"name", option.name}, {"default", option.fallback}, {"help", option.help}};
    if (option.type == OptionSpec::Type::kChoice) {
      entry["choices"] = option.choices;
    } else if (option.type != OptionSpec::Type::kText) {
      entry["min"] = option.least;
      entry["max"] = option.most;
    }
    return entry;
  }

  static Json Describe(const std::vector<OptionSpec>& options) {
    Json entries = Json::array();
    for (const OptionSpec& option : options) entries.push_back(Describe(option));
    return entries;
  }

  static Json Describe(const CollectorInfo& info) {
    const Capabilities& can = info.capabilities;
    std::vector<std::string> roots;
    roots.reserve(can.root_styles.size());
    for (const RootStyle style : can.root_styles) roots.emplace_back(NameOf(style));
    return {{"name", info.name},
            {"summary", info.summary},
            {"options", Describe(info.options)},
            {"roots", roots},
            {"capabilities",
             {{"collects", can.collects},
              {"moves", can.moves},
              {"threads", can.threads},
              {"several_heaps", can.several_heaps},
              {"weak_references", can.weak_references},
              {"finalisers", can.finalisers}}}};
  }

  static Json Describe(const WorkloadInfo& info) {
    return {{"name", info.name},
            {"summary", info.summary},
            {"options", Describe(info.parameters)},
            {"needs_file", info.needs_file}};
  }

  template <class Info>
  static Json Describe(const Registry<Info>& registry) {
    Json entries = Json::array();
    for (const std::string& name : registry.Names())
      entries.push_back(Describe(registry.Find(name)));
    return entries;
  }

  bool json_ = false;
};

const bool kListRegistered =
    RegisterCommand<ListCommand>("list", "Show the collectors and workloads, with their options");

}  // namespace
}  // namespace gclab
