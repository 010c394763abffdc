#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gclab {

// "unknown KIND 'name'; did you mean 'x'? Valid choices: x, y".
std::string UnknownNameMessage(std::string_view kind, std::string_view name,
                               const std::vector<std::string>& valid);

}  // namespace gclab
