#include "heap/bytes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace gclab {

std::optional<size_t> ParseBytes(std::string_view text) {
  constexpr double kLargestExactInteger = 0x1p53;
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(text)));
  const size_t digits = std::min(lower.find_first_not_of("0123456789."), lower.size());
  const std::string unit(absl::StripAsciiWhitespace(lower.substr(digits)));
  double value = 0;
  if (!absl::SimpleAtod(lower.substr(0, digits), &value)) return std::nullopt;
  if (!unit.empty() && unit != "b") {
    const size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
      return std::nullopt;
    }
    value = std::ldexp(value, 10 * static_cast<int>(power + 1));
  } else if (value != std::floor(value)) {
    return std::nullopt;
  }
  if (value > kLargestExactInteger) return std::nullopt;
  return static_cast<size_t>(value);
}

std::string FormatBytes(size_t bytes) {
  if (bytes < kKiB) return absl::StrCat(bytes, " bytes");
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / kKiB;
  size_t unit = 0;
  for (; value >= kKiB && unit + 1 < kUnits.size(); ++unit) value /= kKiB;
  return absl::StrFormat("%.1f %s", value, kUnits.at(unit));
}

std::string SpellBytes(size_t bytes) {
  for (const auto& [unit, letter] : {std::pair(kGiB, "G"), {kMiB, "M"}, {kKiB, "K"}}) {
    if (bytes != 0 && bytes % unit == 0) return absl::StrCat(bytes / unit, letter);
  }
  return absl::StrCat(bytes);
}

}  // namespace gclab
