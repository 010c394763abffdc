#pragma once

#include <filesystem>
#include <vector>

namespace gclab {

// Loads a shared object, whose collectors, workloads and types register themselves. Loading a file
// again does nothing. Throws UsageError with the reason.
void LoadPlugin(const std::filesystem::path& file);

// Absolute paths, in the order of loading.
const std::vector<std::filesystem::path>& LoadedPlugins();

}  // namespace gclab
