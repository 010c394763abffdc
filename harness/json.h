#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace gclab {

// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

// One line. A name that is not UTF-8 gets replacement characters.
inline std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gclab
