#include "harness/plugins.h"

#include <dlfcn.h>

#include <algorithm>
#include <string>
#include <system_error>

#include "heap/collector_info.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

std::vector<std::filesystem::path>& PluginFiles() {
  static std::vector<std::filesystem::path> files;
  return files;
}

}  // namespace

void LoadPlugin(const std::filesystem::path& file) {
  const std::string failure = "cannot load the plugin '" + file.string() + "': ";
  // An absolute path keeps dlopen from searching the system's folders for a bare name.
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(file, error);
  if (error) throw UsageError(failure + error.message());
  if (std::ranges::find(PluginFiles(), path) != PluginFiles().end()) return;
  // Never closed: the registries hold its code until the process ends.
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) throw UsageError(failure + dlerror());
  Collectors().CheckNames();
  Workloads().CheckNames();
  PluginFiles().push_back(path);
}

const std::vector<std::filesystem::path>& LoadedPlugins() { return PluginFiles(); }

}  // namespace gclab
