#include "harness/sweep/experiment_draft.h"

#include <algorithm>
#include <limits>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "harness/running/provenance.h"
#include "harness/running/runner.h"
#include "heap/unknown_name.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

// At 4 KB each, they must stay well within what ReadFile takes.
constexpr double kMaxTotalRuns = 200000;
constexpr size_t kMaxCombinations = 10000;

std::vector<Settings> Combinations(const Settings& fixed, const Axes& axes) {
  std::vector<Settings> all = {fixed};
  for (const auto& [key, values] : axes) {
    if (all.size() * values.size() > kMaxCombinations) {
      throw UsageError(
          absl::StrCat("the lists of values make over ", kMaxCombinations, " combinations"));
    }
    std::vector<Settings> wider;
    for (const Settings& settings : all) {
      for (const std::string& value : values) wider.emplace_back(settings)[key] = value;
    }
    all = std::move(wider);
  }
  return all;
}

template <class T, class Key>
void KeepFirstOfEach(std::vector<T>& items, Key key) {
  std::set<std::string> seen;
  std::erase_if(items, [&](const T& item) { return !seen.insert(key(item)).second; });
}

const OptionSpec* ParameterOf(const WorkloadInfo& info, const std::string& key) {
  const auto found = std::ranges::find(info.parameters, key, &OptionSpec::name);
  return found == info.parameters.end() ? nullptr : &*found;
}

Axes AxesFor(const WorkloadInfo& info, const std::map<std::string, Axes>& given) {
  Axes axes;
  for (const auto& [scope, settings] : given) {
    if (!scope.empty() && scope != info.name) continue;
    for (const auto& [key, values] : settings) {
      const OptionSpec* spec = ParameterOf(info, key);
      if (spec == nullptr && scope.empty()) continue;
      // A comma in a file's name is not a list.
      const bool listed = spec != nullptr && spec->type != OptionSpec::Type::kText;
      axes[key] = listed ? SplitList("'" + key + "'", absl::StrJoin(values, ",")) : values;
    }
  }
  return axes;
}

// A setting that would do nothing is a mistake.
void CheckAllApply(const std::map<std::string, Axes>& given,
                   const std::vector<std::string>& workloads) {
  std::set<std::string> keys;
  for (const std::string& name : workloads) {
    for (const OptionSpec& spec : Workloads().Find(name).parameters) keys.insert(spec.name);
  }
  for (const auto& [scope, settings] : given) {
    if (!scope.empty() &&
        std::ranges::find(workloads, Workloads().Find(scope).name) == workloads.end()) {
      throw UsageError("a parameter is set for '" + scope + "', which is not among the workloads");
    }
    for (const auto& entry : settings) {
      if (!scope.empty() || keys.contains(entry.first)) continue;
      throw UsageError(UnknownNameMessage("parameter", entry.first, {keys.begin(), keys.end()}));
    }
  }
}

std::vector<std::string> SeriesFor(const std::vector<std::string>& collectors,
                                   const std::map<std::string, Axes>& options) {
  std::vector<std::string> series;
  for (const std::string& text : collectors) {
    const NamedSettings named = ParseNamedSettings(text);
    Axes axes = options.contains(named.name) ? options.at(named.name) : Axes();
    std::erase_if(axes, [&](const auto& axis) { return named.settings.contains(axis.first); });
    for (const Settings& settings : Combinations(named.settings, axes)) {
      series.push_back(
          SeriesLabel(named.name + ":" + absl::StrJoin(settings, ",", absl::PairFormatter("="))));
    }
  }
  KeepFirstOfEach(series, std::identity());
  return series;
}

}  // namespace

void ExperimentDraft::AddWorkload(const std::string& name) {
  if (name != "all") {
    workloads.push_back(Workloads().Find(name).name);
    return;
  }
  for (const std::string& each : Workloads().Names()) {
    if (!Workloads().Find(each).needs_file) workloads.push_back(each);
  }
}

void ExperimentDraft::AddCollector(const std::string& text) {
  SeriesLabel(text);
  collectors.push_back(text);
}

void ExperimentDraft::Declare(Arguments& arguments) {
  const auto list = [&](const std::string& flag, const char* placeholder, const char* help,
                        auto take) {
    arguments.Add({flag, placeholder, help,
                   [flag, take](const std::string& text) {
                     for (const std::string& item : SplitList(flag, text)) take(item);
                   },
                   /*repeatable=*/true});
  };
  // Names are checked in Resolve, once any plugins have been loaded.
  list("--workloads", "A,B", "Or all (default: a few, at small sizes)",
       [this](const std::string& name) { workloads.push_back(name); });
  DeclareCollectors(arguments, collectors, "all");
  list("--heaps", "2x,3x", "Multiples of the peak live bytes, or sizes (default: 1.5x,2x,3x,4x,6x)",
       [this](const std::string& text) { heaps.push_back(HeapSize::Parse(text)); });
  list("--threads", "1,2", "Mutator threads (default 1)", [this](const std::string& text) {
    threads.push_back(
        static_cast<unsigned>(Arguments::ParseInteger("--threads", text, 1, kMaxThreads)));
  });
  arguments.Add(
      {"--set", "[WORKLOAD.]KEY=VALUE", "A parameter. A list of values is an axis",
       [this](const std::string& text) {
         const auto [name, value] = SplitSetting(text);
         const size_t dot = name.rfind('.');
         parameters[dot == std::string::npos ? "" : name.substr(0, dot)][name.substr(dot + 1)] = {
             value};
       },
       /*repeatable=*/true});
  arguments.Integer("--runs", runs, 1, kMaxRuns, "Of each cell (default 10)");
  arguments.Integer("--seed", seed, 0, std::numeric_limits<uint64_t>::max(), "Default: 1");
  arguments.Integer("--gc-threads", gc_threads, 1, kMaxThreads, "Default: one for each core");
  arguments.Number("--timeout", "SECONDS", timeout_seconds, 0.001, kMaxTimeout,
                   "For each run (default 600)");
}

void ExperimentDraft::Override(const ExperimentDraft& flags) {
  const auto take_list = [](auto& mine, const auto& theirs) {
    if (!theirs.empty()) mine = theirs;
  };
  const auto take = [](auto& mine, const auto& theirs) {
    if (theirs) mine = theirs;
  };
  take_list(workloads, flags.workloads);
  take_list(collectors, flags.collectors);
  take_list(heaps, flags.heaps);
  take_list(threads, flags.threads);
  take(min_heaps, flags.min_heaps);
  take(runs, flags.runs);
  take(seed, flags.seed);
  take(gc_threads, flags.gc_threads);
  take(timeout_seconds, flags.timeout_seconds);
  // The file's settings for a workload that the flags leave out are no mistake.
  std::erase_if(parameters, [&](const auto& scope) {
    const auto listed = [&](const char* name) { return std::ranges::count(workloads, name) != 0; };
    return !scope.first.empty() && !listed(scope.first.c_str()) && !listed("all");
  });
  for (const auto& [scope, settings] : flags.parameters) {
    for (const auto& [key, values] : settings) {
      if (scope.empty()) {
        for (auto& entry : parameters) entry.second.erase(key);
      }
      parameters[scope][key] = values;
    }
  }
}

bool ExperimentDraft::ShapesCells() const {
  return !workloads.empty() || !collectors.empty() || !heaps.empty() || !threads.empty() ||
         !parameters.empty() || seed || gc_threads;
}

Experiment ExperimentDraft::Resolve() const {
  const bool quick = workloads.empty();
  const auto or_else = [](const auto& given, const std::remove_cvref_t<decltype(given)>& fallback) {
    return given.empty() ? fallback : given;
  };
  const auto factors = [](std::initializer_list<double> all) {
    std::vector<HeapSize> sizes;
    for (const double factor : all) sizes.push_back({.factor = factor});
    return sizes;
  };
  ExperimentDraft checked;
  for (const std::string& name :
       or_else(workloads, {"binary-trees", "cache", "cycles", "shared-graph"})) {
    checked.AddWorkload(name);
  }
  CheckAllApply(parameters, checked.workloads);

  Experiment experiment;
  experiment.title = title.empty() && quick ? "Quick comparison" : title;
  for (const std::string& name : checked.workloads) {
    const WorkloadInfo& info = Workloads().Find(name);
    const Settings sizes = quick_sizes.value_or(quick) ? info.quick : Settings();
    for (const Settings& settings : Combinations(sizes, AxesFor(info, parameters))) {
      experiment.variants.push_back({name, ParametersOf(name, settings).changed()});
      InputHash(name, settings);
    }
  }
  std::vector<std::string> every = Collectors().Names();
  // Faulting in the memory that a floor needs would be much of a quick comparison.
  std::erase_if(every, [&](const std::string& name) {
    return quick && !Collectors().Find(name).capabilities.collects;
  });
  experiment.collectors = SeriesFor(or_else(collectors, every), collector_options);
  experiment.heaps = or_else(heaps, quick ? factors({2, 4}) : factors({1.5, 2, 3, 4, 6}));
  experiment.threads = or_else(threads, {1, quick ? std::clamp(UsableCores(), 2U, 4U) : 1});
  KeepFirstOfEach(experiment.variants,
                  [](const Variant& one) { return VariantLabel(one.workload, one.parameters); });
  KeepFirstOfEach(experiment.heaps, [](const HeapSize& heap) { return heap.Spell(); });
  KeepFirstOfEach(experiment.threads, [](unsigned count) { return std::to_string(count); });
  for (const HeapSize& heap : experiment.heaps) CheckFitsInMemory(heap.bytes);
  experiment.runs = runs.value_or(quick ? 3 : 10);
  experiment.seed = seed.value_or(1);
  experiment.gc_threads = gc_threads.value_or(0);
  experiment.timeout_seconds = timeout_seconds.value_or(kDefaultTimeout);
  experiment.min_heaps = min_heaps.value_or(false);

  double total = experiment.runs;
  for (const size_t count : {experiment.variants.size(), experiment.collectors.size(),
                             experiment.heaps.size(), experiment.threads.size()}) {
    total *= static_cast<double>(count);
  }
  if (total > kMaxTotalRuns) {
    throw UsageError(
        absl::StrCat("the experiment has ", total, " runs, and the limit is ", kMaxTotalRuns));
  }
  return experiment;
}

}  // namespace gclab
