#include "shapes/shape_of.h"

#include <cxxabi.h>

#include <cstdlib>

#include "absl/strings/str_replace.h"

namespace gclab {

std::string NameOfType(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return absl::StrReplaceAll(name ? name.get() : type.name(),
                             {{"(anonymous namespace)::", ""}, {"gclab::", ""}});
}

}  // namespace gclab
