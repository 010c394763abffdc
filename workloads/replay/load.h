#pragma once

#include <memory>
#include <string>

#include "workloads/replay/recording.h"

namespace gclab::replay {

// Throws UsageError. The last file is kept, so loading it again costs nothing.
std::shared_ptr<const Recording> Load(const std::string& path);

// Parses the file, once, for the processes that this one will start. Their Load then only copies.
void ShareWithChildren(const std::string& path);

}  // namespace gclab::replay
