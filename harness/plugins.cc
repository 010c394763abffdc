#include "harness/plugins.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <string>
#include <system_error>

#include "harness/files.h"
#include "harness/validation/recipe.h"
#include "heap/collector_info.h"
#include "shapes/errors.h"
#include "workloads/workload_info.h"

namespace gclab {
namespace {

std::vector<std::filesystem::path>& PluginFiles() {
  static std::vector<std::filesystem::path> files;
  return files;
}

// Before it is loaded, since code built against other headers could do anything.
void CheckVersion(const std::filesystem::path& file, const std::string& failure) {
  const std::string contents = ReadFile(file);
  if (!contents.starts_with(ELFMAG)) throw UsageError(failure + "it is not a shared object");
  const std::string_view prefix = GCLAB_STAMP_PREFIX;
  size_t at = contents.find(prefix);
  if (at == std::string::npos) throw UsageError(failure + "it was not built with gclab's headers");
  for (; at != std::string::npos; at = contents.find(prefix, at + 1)) {
    const std::string version = contents.c_str() + at + prefix.size();
    if (version == GCLAB_VERSION) continue;
    throw UsageError(failure + "it was built for gclab " + version +
                     ", and this is " GCLAB_VERSION "; build it again");
  }
}

size_t Registered() {
  Collectors().CheckNames();
  Workloads().CheckNames();
  Types().CheckNames();
  return Collectors().Names().size() + Workloads().Names().size() + Types().Names().size();
}

}  // namespace

void LoadPlugin(const std::filesystem::path& file) {
  const std::string failure = "cannot load the plugin '" + file.string() + "': ";
  // An absolute path keeps dlopen from searching the system's folders for a bare name.
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(file, error);
  if (error) throw UsageError(failure + error.message());
  if (std::ranges::find(PluginFiles(), path) != PluginFiles().end()) return;
  CheckVersion(path, failure);
  const size_t before = Registered();
  // Never closed: the registries hold its code until the process ends.
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) throw UsageError(failure + dlerror());
  if (Registered() == before)
    throw UsageError(failure + "it registers no collector, workload or type");
  PluginFiles().push_back(path);
}

const std::vector<std::filesystem::path>& LoadedPlugins() { return PluginFiles(); }

}  // namespace gclab
