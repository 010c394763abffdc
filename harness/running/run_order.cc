#include "harness/running/run_order.h"

#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "harness/plugins.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

std::string JoinSettings(const Settings& settings, const char* separator) {
  return absl::StrJoin(settings, separator, absl::PairFormatter("="));
}

}  // namespace

HeapSize HeapSize::Parse(const std::string& text) {
  constexpr double kMaxFactor = 1e6;
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (lower == "auto") return {};
  double factor = 0;
  if (lower.ends_with('x') && absl::SimpleAtod(lower.substr(0, lower.size() - 1), &factor) &&
      factor > 0 && factor <= kMaxFactor) {
    return {.factor = factor};
  }
  if (const auto bytes = ParseBytes(lower); bytes && *bytes != 0) return {.bytes = *bytes};
  throw UsageError(
      "a heap must be a size such as 64M, a multiple of the live bytes such as 3x, or auto; not '" +
      text + "'");
}

size_t HeapSize::BytesFor(size_t peak_live_bytes) const {
  if (factor == 0) return bytes;
  return static_cast<size_t>(std::ceil(factor * static_cast<double>(peak_live_bytes)));
}

std::string HeapSize::Spell() const {
  if (factor != 0) return absl::StrCat(factor, "x");
  return bytes == 0 ? "auto" : SpellBytes(bytes);
}

std::pair<std::string, std::string> SplitSetting(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError("--set takes key=value, not '" + text + "'");
  return {std::string(absl::StripAsciiWhitespace(text.substr(0, equals))), text.substr(equals + 1)};
}

std::vector<std::string> SplitList(const std::string& flag, const std::string& text) {
  std::vector<std::string> items;
  for (const absl::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    items.emplace_back(absl::StripAsciiWhitespace(item));
  }
  if (items.empty()) throw UsageError(flag + " needs at least one value");
  return items;
}

void DeclareCollectors(Arguments& arguments, std::vector<std::string>& collectors,
                       const std::string& by_default) {
  const auto take = [&collectors](const std::string& text) {
    const bool has_options = text.find(':') != std::string::npos;
    for (const std::string& item :
         has_options ? std::vector{text} : SplitList("--collector", text)) {
      collectors.push_back(item);
    }
  };
  arguments.Add({.name = "--collector",
                 .placeholder = "NAME[:KEY=VALUE,...]",
                 .help = "Repeatable, or a list of names (default: " + by_default + ")",
                 .take = take,
                 .repeatable = true});
}

void RunOrder::DeclareWorkload(Arguments& arguments) {
  arguments.Text("WORKLOAD", "NAME", spec.workload, "One of those in `gclab list`").Required();
  arguments.Add({.name = "--set",
                 .placeholder = "KEY=VALUE",
                 .help = "A parameter of the workload",
                 .take =
                     [this](const std::string& text) {
                       auto [key, value] = SplitSetting(text);
                       if (key.starts_with(spec.workload + "."))
                         key.erase(0, spec.workload.size() + 1);
                       spec.parameters[key] = value;
                     },
                 .repeatable = true});
  arguments.Integer("--threads", spec.threads, 1, kMaxThreads, "Mutator threads (default 1)");
  arguments.Integer("--seed", spec.seed, 0, std::numeric_limits<uint64_t>::max(),
                    "Of the workload's random choices (default 1)");
}

std::string SeriesLabel(const std::string& collector) {
  const CollectorChoice choice(collector);
  const Settings& changed = choice.options.changed();
  return choice.info->name + (changed.empty() ? "" : ":" + JoinSettings(changed, ","));
}

Options ParametersOf(const std::string& workload, const Settings& parameters) {
  return InputOf({workload, parameters}).parameters;
}

std::string VariantLabel(const std::string& workload, const Settings& parameters) {
  const Settings changed = ParametersOf(workload, parameters).changed();
  return workload + (changed.empty() ? "" : " " + JoinSettings(changed, " "));
}

std::string CaseLabel(const std::string& variant, unsigned threads) {
  return absl::StrCat(variant, ", ", threads, threads == 1 ? " thread" : " threads");
}

std::vector<std::string> WorkloadArguments(const RunOrder& order) {
  const RunSpec& spec = order.spec;
  std::vector<std::string> words = {spec.workload};
  const Options parameters = ParametersOf(spec.workload, spec.parameters);
  for (const auto& [key, value] : parameters.changed()) {
    words.insert(words.end(), {"--set", absl::StrCat(key, "=", value)});
  }
  if (spec.threads != 1) words.insert(words.end(), {"--threads", absl::StrCat(spec.threads)});
  if (spec.seed != 1) words.insert(words.end(), {"--seed", absl::StrCat(spec.seed)});
  for (const auto& plugin : LoadedPlugins()) words.insert(words.end(), {"--plugin", plugin});
  return words;
}

std::vector<std::string> RunArguments(const RunOrder& order) {
  const HeapOptions& heap = order.spec.heap;
  std::vector<std::string> words = WorkloadArguments(order);
  const auto add_if = [&](bool wanted, std::initializer_list<std::string> more) {
    if (wanted) words.insert(words.end(), more);
  };
  add_if(true, {"--collector", SeriesLabel(heap.collector)});
  add_if(heap.budget_bytes != 0, {"--heap", SpellBytes(heap.budget_bytes)});
  add_if(heap.gc_threads != 0, {"--gc-threads", absl::StrCat(heap.gc_threads)});
  add_if(heap.verify, {"--verify"});
  add_if(heap.stress != 0, {"--stress", absl::StrCat(heap.stress)});
  add_if(heap.expected_bytes != 0, {"--touch", SpellBytes(heap.expected_bytes)});
  add_if(order.retention, {"--retention"});
  add_if(!heap.log_events, {"--no-events"});
  add_if(order.timeout_seconds != kDefaultTimeout,
         {"--timeout", absl::StrCat(order.timeout_seconds)});
  add_if(!order.trace_file.empty(), {"--trace", order.trace_file});
  add_if(!order.log_file.empty(), {"--log", order.log_file});
  add_if(!order.record_file.empty(), {"--record", order.record_file});
  return words;
}

}  // namespace gclab
