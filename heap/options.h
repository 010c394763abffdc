#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "heap/bytes.h"

namespace gclab {

// Keys and values as a user wrote them.
using Settings = std::map<std::string, std::string, std::less<>>;

// One option of a collector, or one parameter of a workload.
struct OptionSpec {
  enum class Type : uint8_t { kInteger, kNumber, kBytes, kChoice, kText };

  static OptionSpec Integer(std::string name, int64_t fallback, int64_t least, int64_t most,
                            std::string help);
  static OptionSpec Number(std::string name, double fallback, double least, double most,
                           std::string help);
  static OptionSpec Bytes(std::string name, size_t fallback, size_t least, size_t most,
                          std::string help);
  // The first choice is the default.
  static OptionSpec Choice(std::string name, std::vector<std::string> choices, std::string help);
  static OptionSpec Text(std::string name, std::string fallback, std::string help);

  std::string name;
  Type type = Type::kText;
  std::string fallback;
  std::string help;
  double least = 0;
  double most = std::numeric_limits<double>::max();
  std::vector<std::string> choices = {};
};

// Settings checked against their specs, with defaults filled in and each value in one spelling.
class Options {
 public:
  Options() = default;
  // Throws UsageError. `owner` is for messages: "collector 'refcount'".
  Options(std::string_view owner, const std::vector<OptionSpec>& specs, const Settings& settings);

  int64_t Integer(std::string_view name) const;
  double Number(std::string_view name) const;
  size_t Bytes(std::string_view name) const;
  const std::string& Text(std::string_view name) const;
  const Settings& values() const { return values_; }
  // Those that are not at their defaults, as a user would type them.
  const Settings& changed() const { return changed_; }

 private:
  Settings values_;
  Settings changed_;
};

// "generational:nursery=4M,roots=precise", taken apart.
struct NamedSettings {
  std::string name;
  Settings settings;
};
NamedSettings ParseNamedSettings(std::string_view text);

}  // namespace gclab
