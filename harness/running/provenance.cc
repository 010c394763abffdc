#include "harness/running/provenance.h"

#include <link.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "harness/files.h"
#include "harness/plugins.h"
#include "harness/running/process.h"
#include "harness/version.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

std::string HashOfBuild() {
  std::vector<std::filesystem::path> files = {"/proc/self/exe"};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* list) {
        const std::filesystem::path file = library->dlpi_name;
        if (file.filename().string().starts_with("libgclab")) {
          static_cast<decltype(files)*>(list)->push_back(file);
        }
        return 0;
      },
      &files);
  std::string hashes;
  for (const auto& file : files) hashes += HashOfFile(file);
  return HashOfText(hashes);
}

std::string CpuModel() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return "unknown";
}

}  // namespace

const Json& BuildIdentity() {
  static const Json build = {{"version", GCLAB_VERSION},
                             {"commit", kCommit},
#ifdef __clang__
                             {"compiler", __VERSION__},
#else
                             {"compiler", "g++ " __VERSION__},
#endif
                             {"hash", HashOfBuild()}};
  return build;
}

const Json& MachineIdentity() {
  static const Json machine = [] {
    utsname system{};
    uname(&system);
    const std::string cpu = CpuModel();
    // What the kernel keeps for itself varies a little from boot to boot.
    const size_t gibibytes = (UsableMemory() + kGiB / 2) / kGiB;
    return Json{{"id", HashOfText(absl::StrCat(cpu, "/", UsableCores(), "/", gibibytes))},
                {"cpu", cpu},
                {"cores", UsableCores()},
                {"memory_bytes", UsableMemory()},
                {"kernel", absl::StrCat(system.sysname, " ", system.release)}};
  }();
  return machine;
}

const Json& PluginIdentity() {
  static const Json plugins = [] {
    Json list = Json::array();
    for (const auto& file : LoadedPlugins()) {
      list.push_back({{"name", file.filename().string()}, {"hash", HashOfFile(file)}});
    }
    return list;
  }();
  return plugins;
}

Json InputHash(const std::string& workload, const Settings& parameters) {
  if (!Workloads().Find(workload).needs_file) return nullptr;
  const std::string file = ParametersOf(workload, parameters).Text("file");
  if (file.empty()) throw UsageError("workload '" + workload + "' needs a file: --set file=FILE");
  static std::map<std::string, std::string> hashes;
  if (!hashes.contains(file)) hashes.emplace(file, HashOfFile(file));
  return hashes.at(file);
}

std::string OwnCommand() {
  std::vector<std::string> words = absl::StrSplit(ReadFile("/proc/self/cmdline"), '\0');
  words.front() = "gclab";
  words.pop_back();
  return ShellWords(words);
}

Json IdentityOf(const RunOrder& order) {
  const RunSpec& spec = order.spec;
  const Options parameters = ParametersOf(spec.workload, spec.parameters);
  const CollectorChoice collector(spec.heap.collector);
  std::vector<std::string> command = RunArguments(order);
  command.insert(command.begin(), {"gclab", "run"});
  return {{"format", kResultFormat},
          {"workload", spec.workload},
          {"collector", collector.info->name},
          {"threads", spec.threads},
          {"heap_bytes", spec.heap.budget_bytes},
          {"variant", VariantLabel(spec.workload, spec.parameters)},
          {"series", SeriesLabel(spec.heap.collector)},
          {"parameters", parameters.values()},
          {"collector_options", collector.options.values()},
          {"roots", NameOf(collector.root_style)},
          {"ranked", collector.info->capabilities.collects},
          {"caveat", Workloads().Find(spec.workload).caveat},
          {"seed", spec.seed},
          {"gc_threads", spec.heap.gc_threads != 0 ? spec.heap.gc_threads : UsableCores()},
          {"verify", spec.heap.verify},
          {"stress", spec.heap.stress},
          {"build", BuildIdentity()},
          {"plugins", PluginIdentity()},
          {"input_hash", InputHash(spec.workload, spec.parameters)},
          {"machine", MachineIdentity()},
          {"command", ShellWords(command)}};
}

}  // namespace gclab
