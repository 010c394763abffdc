#include "heap/unknown_name.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gclab {

namespace {

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      const size_t replaced = diagonal + (absl::ascii_tolower(letter) == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string UnknownNameMessage(std::string_view kind, std::string_view name,
                               const std::vector<std::string>& valid) {
  std::string message = absl::StrCat("unknown ", std::string(kind), " '", std::string(name), "'");
  if (valid.empty()) return absl::StrCat(message, "; there are none to choose from");
  const auto distance = [name](const std::string& choice) { return EditDistance(name, choice); };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  const bool close = distance(nearest) <= std::max<size_t>(2, nearest.size() / 2);
  absl::StrAppend(&message, close ? absl::StrCat("; did you mean '", nearest, "'?") : ".");
  return absl::StrCat(message, " Valid choices: ", absl::StrJoin(valid, ", "));
}

}  // namespace gclab
