#include "heap/options.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "heap/unknown_name.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

std::string Trimmed(std::string text) {
  absl::StripAsciiWhitespace(&text);
  return text;
}

std::string SpellNumber(double value) { return absl::StrFormat("%.15g", value); }

std::optional<double> ParseQuantity(OptionSpec::Type type, const std::string& text) {
  if (type == OptionSpec::Type::kBytes) {
    const auto bytes = ParseBytes(text);
    return bytes ? std::optional(static_cast<double>(*bytes)) : std::nullopt;
  }
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) return std::nullopt;
  if (type == OptionSpec::Type::kInteger && value != std::floor(value)) return std::nullopt;
  return value;
}

std::string Canonical(std::string_view owner, const OptionSpec& spec, const std::string& text) {
  using Type = OptionSpec::Type;
  if (spec.type == Type::kText || text == spec.fallback) return text;
  const std::string subject = absl::StrCat("'", spec.name, "' of ", std::string(owner));
  std::string value = Trimmed(text);
  if (spec.type == Type::kChoice) {
    if (std::ranges::find(spec.choices, value) != spec.choices.end()) return value;
    throw UsageError(absl::StrCat(subject, ": ", UnknownNameMessage("value", value, spec.choices)));
  }
  const auto quantity = ParseQuantity(spec.type, value);
  if (quantity) {
    std::string spelled = SpellNumber(*quantity);
    if (spelled == spec.fallback || (*quantity >= spec.least && *quantity <= spec.most)) {
      return spelled;
    }
  }
  const bool bytes = spec.type == Type::kBytes;
  const auto limit = [bytes](double bound) {
    return bytes ? FormatBytes(static_cast<size_t>(bound)) : SpellNumber(bound);
  };
  const char* number = spec.type == Type::kInteger ? "a whole number" : "a number";
  throw UsageError(absl::StrCat(subject, " must be ", bytes ? "a size" : number, " from ",
                                limit(spec.least), " to ", limit(spec.most), ", not '", value,
                                "'"));
}

OptionSpec Quantity(OptionSpec::Type type, std::string name, double fallback, double least,
                    double most, std::string help) {
  return {std::move(name), type, SpellNumber(fallback), std::move(help), least, most};
}

}  // namespace

OptionSpec OptionSpec::Integer(std::string name, int64_t fallback, int64_t least, int64_t most,
                               std::string help) {
  return Quantity(Type::kInteger, std::move(name), static_cast<double>(fallback),
                  static_cast<double>(least), static_cast<double>(most), std::move(help));
}

OptionSpec OptionSpec::Number(std::string name, double fallback, double least, double most,
                              std::string help) {
  return Quantity(Type::kNumber, std::move(name), fallback, least, most, std::move(help));
}

OptionSpec OptionSpec::Bytes(std::string name, size_t fallback, size_t least, size_t most,
                             std::string help) {
  return Quantity(Type::kBytes, std::move(name), static_cast<double>(fallback),
                  static_cast<double>(least), static_cast<double>(most), std::move(help));
}

OptionSpec OptionSpec::Choice(std::string name, std::vector<std::string> choices,
                              std::string help) {
  OptionSpec spec{std::move(name), Type::kChoice, choices.at(0), std::move(help)};
  spec.choices = std::move(choices);
  return spec;
}

OptionSpec OptionSpec::Text(std::string name, std::string fallback, std::string help) {
  return {std::move(name), Type::kText, std::move(fallback), std::move(help)};
}

Options::Options(std::string_view owner, const std::vector<OptionSpec>& specs,
                 const Settings& settings) {
  std::vector<std::string> names;
  for (const OptionSpec& spec : specs) {
    const auto given = settings.find(spec.name);
    values_[spec.name] =
        given == settings.end() ? spec.fallback : Canonical(owner, spec, given->second);
    names.push_back(spec.name);
    if (values_[spec.name] == spec.fallback) continue;
    changed_[spec.name] =
        spec.type == OptionSpec::Type::kBytes ? SpellBytes(Bytes(spec.name)) : values_[spec.name];
  }
  for (const auto& [key, value] : settings) {
    if (!values_.contains(key)) {
      throw UsageError(
          absl::StrCat(std::string(owner), ": ", UnknownNameMessage("option", key, names)));
    }
  }
}

int64_t Options::Integer(std::string_view name) const { return std::llround(Number(name)); }

size_t Options::Bytes(std::string_view name) const { return static_cast<size_t>(Number(name)); }

double Options::Number(std::string_view name) const {
  double value = 0;
  if (!absl::SimpleAtod(Text(name), &value)) {
    throw MisuseError(absl::StrCat("option '", std::string(name), "' is not a number"));
  }
  return value;
}

const std::string& Options::Text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) {
    throw MisuseError(absl::StrCat("option '", std::string(name), "' was never declared"));
  }
  return found->second;
}

NamedSettings ParseNamedSettings(std::string_view text) {
  const std::string whole(text);
  const std::pair<std::string, std::string> parts = absl::StrSplit(whole, absl::MaxSplits(':', 1));
  NamedSettings result{Trimmed(parts.first), {}};
  for (const auto item : absl::StrSplit(parts.second, ',', absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(item, absl::MaxSplits('=', 1));
    if (!absl::StrContains(item, '=')) {
      throw UsageError(absl::StrCat("'", item, "' in '", whole, "' must be written key=value"));
    }
    if (!result.settings.emplace(Trimmed(pair.first), Trimmed(pair.second)).second) {
      throw UsageError(absl::StrCat("'", pair.first, "' is given twice in '", whole, "'"));
    }
  }
  return result;
}

}  // namespace gclab
