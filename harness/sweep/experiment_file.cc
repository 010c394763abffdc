// Reads an experiment from TOML.

#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "harness/files.h"
#include "harness/running/runner.h"
#include "harness/sweep/experiment_draft.h"
#include "heap/unknown_name.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

class ExperimentReader {
 public:
  explicit ExperimentReader(std::filesystem::path file) : file_(std::move(file)) {}

  ExperimentDraft Read(const toml::table& top) {
    if (top.empty()) throw UsageError(file_.string() + ":1: the experiment is empty");
    const auto handlers = Handlers();
    std::vector<std::string> keys;
    keys.reserve(handlers.size());
    for (const auto& handler : handlers) keys.push_back(handler.first);
    for (const auto& entry : top) {
      const std::string key(entry.first.str());
      Within(entry.second, key, [&] {
        if (std::ranges::find(keys, key) == keys.end())
          throw UsageError(UnknownNameMessage("key", key, keys));
      });
    }
    for (const auto& handler : handlers) {
      if (const toml::node* node = top.get(handler.first)) {
        Within(*node, handler.first, [&] { handler.second(*node, handler.first); });
      }
    }
    return draft_;
  }

 private:
  using Handler = std::function<void(const toml::node&, const std::string& key)>;

  // An error that already says where it is.
  struct Located : UsageError {
    using UsageError::UsageError;
  };

  template <class Body>
  void Within(const toml::node& node, const std::string& key, Body body) const {
    try {
      body();
    } catch (const Located&) {
      throw;
    } catch (const UsageError& error) {
      throw Located(absl::StrCat(file_.string(), ":", node.source().begin.line, ": ", key, ": ",
                                 error.what()));
    }
  }

  static std::string Scalar(const toml::node& node) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* integer = node.as_integer()) return absl::StrCat(integer->get());
    if (const auto* number = node.as_floating_point())
      return absl::StrFormat("%.15g", number->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    throw UsageError("this must be one string or number");
  }

  static bool Flag(const toml::node& node) {
    if (!node.is_boolean()) throw UsageError("this must be true or false");
    return node.as_boolean()->get();
  }

  static unsigned Count(const std::string& text, unsigned most) {
    return static_cast<unsigned>(Arguments::ParseInteger("this", text, 1, most));
  }

  // One value, or a list of them.
  void Each(const toml::node& node, const std::string& key,
            const std::function<void(const std::string&)>& take) const {
    const toml::array* list = node.as_array();
    if (list == nullptr) {
      take(Scalar(node));
      return;
    }
    if (list->empty()) throw UsageError("the list is empty");
    for (const toml::node& item : *list) Within(item, key, [&] { take(Scalar(item)); });
  }

  void EachEntry(const toml::node& node, const std::string& key, const Handler& take) const {
    if (!node.is_table())
      throw UsageError("this must be a table, as in [" + key +
                       (key.find('.') == std::string::npos && key != "set"
                            ? ".NAME]; the list is '" + key + "s'"
                            : "]"));
    for (const auto& entry : *node.as_table()) {
      const std::string name(entry.first.str());
      Within(entry.second, absl::StrCat(key, ".", name), [&] { take(entry.second, name); });
    }
  }

  // `check` throws unless one key may have one value.
  Axes ReadAxes(const toml::node& table, const std::string& key,
                const std::function<void(const Settings&)>& check) const {
    Axes axes;
    EachEntry(table, key, [&](const toml::node& node, const std::string& name) {
      Each(node, absl::StrCat(key, ".", name), [&](const std::string& value) {
        // A workload's file is found from the experiment's folder.
        const std::string meant = name == "file" ? (file_.parent_path() / value).string() : value;
        check({{name, meant}});
        axes[name].push_back(meant);
      });
    });
    return axes;
  }

  void CheckCommonParameter(const Settings& setting) const {
    std::vector<std::string> names;
    for (const std::string& workload :
         draft_.workloads.empty() ? Workloads().Names() : draft_.workloads) {
      for (const OptionSpec& spec : Workloads().Find(workload).parameters) {
        if (setting.contains(spec.name)) ParametersOf(workload, setting);
        if (std::ranges::find(names, spec.name) == names.end()) names.push_back(spec.name);
      }
    }
    const std::string& name = setting.begin()->first;
    if (std::ranges::find(names, name) == names.end())
      throw UsageError(UnknownNameMessage("parameter", name, names));
  }

  static void CheckListed(const std::string& name, const std::vector<std::string>& list,
                          const char* key) {
    const auto is_it = [&](const std::string& item) {
      return ParseNamedSettings(item).name == name;
    };
    if (!list.empty() && std::ranges::none_of(list, is_it)) {
      throw UsageError(absl::StrCat("'", name, "' is not in the list of ", key));
    }
  }

  void ReadWorkloadTables(const toml::node& tables) {
    const std::vector<std::string> listed = draft_.workloads;
    EachEntry(tables, "workload", [&](const toml::node& table, const std::string& name) {
      CheckListed(Workloads().Find(name).name, listed, "workloads");
      if (listed.empty()) draft_.AddWorkload(name);
      draft_.parameters[name] = ReadAxes(table, "workload." + name,
                                         [&](const Settings& one) { ParametersOf(name, one); });
    });
  }

  void ReadCollectorTables(const toml::node& tables) {
    EachEntry(tables, "collector", [&](const toml::node& table, const std::string& name) {
      const CollectorInfo& info = Collectors().Find(name);
      CheckListed(name, draft_.collectors, "collectors");
      draft_.collector_options[name] =
          ReadAxes(table, "collector." + name, [&](const Settings& one) {
            const Options checked("collector '" + name + "'", info.options, one);
          });
    });
  }

  // In the order in which they depend on each other.
  std::vector<std::pair<std::string, Handler>> Handlers() {
    const auto list = [this](auto take) -> Handler {
      return
          [this, take](const toml::node& node, const std::string& key) { Each(node, key, take); };
    };
    const auto one = [](auto take) -> Handler {
      return [take](const toml::node& node, const std::string& /*key*/) { take(node); };
    };
    using Node = const toml::node&;
    using Text = const std::string&;
    return {
        {"title", one([this](Node node) { draft_.title = Scalar(node); })},
        {"workloads", list([this](Text name) { draft_.AddWorkload(name); })},
        {"collectors", list([this](Text text) { draft_.AddCollector(text); })},
        {"heaps", list([this](Text text) {
           CheckFitsInMemory(draft_.heaps.emplace_back(HeapSize::Parse(text)).bytes);
         })},
        {"threads",
         list([this](Text text) { draft_.threads.push_back(Count(text, kMaxThreads)); })},
        {"runs",
         one([this](Node node) { draft_.runs = Count(Scalar(node), ExperimentDraft::kMaxRuns); })},
        {"gc_threads",
         one([this](Node node) { draft_.gc_threads = Count(Scalar(node), kMaxThreads); })},
        {"seed", one([this](Node node) {
           draft_.seed = Arguments::ParseInteger("this", Scalar(node), 0,
                                                 std::numeric_limits<uint64_t>::max());
         })},
        {"timeout", one([this](Node node) {
           draft_.timeout_seconds =
               Arguments::ParseNumber("this", Scalar(node), 0.001, kMaxTimeout);
         })},
        {"quick_sizes", one([this](Node node) { draft_.quick_sizes = Flag(node); })},
        {"minheap", one([this](Node node) { draft_.min_heaps = Flag(node); })},
        {"workload", one([this](Node node) { ReadWorkloadTables(node); })},
        {"collector", one([this](Node node) { ReadCollectorTables(node); })},
        {"set", one([this](Node node) {
           draft_.parameters[""] = ReadAxes(
               node, "set", [&](const Settings& setting) { CheckCommonParameter(setting); });
         })},
    };
  }

  std::filesystem::path file_;
  ExperimentDraft draft_;
};

}  // namespace

ExperimentDraft ExperimentDraft::Load(const std::filesystem::path& file) {
  std::error_code unknown;
  if (std::filesystem::file_size(file, unknown) > kMiB && !unknown) {
    throw UsageError("'" + file.string() + "' is over the limit of 1 MiB for an experiment file");
  }
  const std::string text = ReadFile(file);
  if (text.find('\0') != std::string::npos) {
    throw UsageError(file.string() +
                     ":1: this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  }
  try {
    return ExperimentReader(file).Read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    const size_t number = error.source().begin.line;
    const std::vector<std::string> lines = absl::StrSplit(text, '\n');
    const std::string line =
        number - 1 < lines.size() ? "\n  " + lines[number - 1].substr(0, 200) : "";
    throw UsageError(
        absl::StrCat(file.string(), ":", number, ": ", std::string(error.description()), line));
  }
}

}  // namespace gclab
