#include "harness/command.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "shapes/errors.h"

namespace gclab {

void Arguments::Switch(std::string name, bool& target, std::string help) {
  Add({std::move(name), "", std::move(help), [&target](const std::string&) { target = true; }});
}

Arguments::Argument& Arguments::Text(std::string name, std::string placeholder, std::string& target,
                                     std::string help) {
  return Add({std::move(name), std::move(placeholder), std::move(help),
              [&target](const std::string& text) { target = text; }});
}

Arguments::Argument& Arguments::Texts(std::string name, std::string placeholder,
                                      std::vector<std::string>& target, std::string help) {
  return Add({.name = std::move(name),
              .placeholder = std::move(placeholder),
              .help = std::move(help),
              .take = [&target](const std::string& text) { target.push_back(text); },
              .repeatable = true});
}

uint64_t Arguments::ParseInteger(const std::string& subject, const std::string& text,
                                 uint64_t least, uint64_t most) {
  uint64_t value = 0;
  if (absl::SimpleAtoi(text, &value) && value >= least && value <= most) return value;
  throw UsageError(absl::StrFormat("%s must be a whole number from %d to %d, not '%s'", subject,
                                   least, most, text));
}

double Arguments::ParseNumber(const std::string& subject, const std::string& text, double least,
                              double most) {
  double value = 0;
  if (absl::SimpleAtod(text, &value) && value >= least && value <= most) return value;
  throw UsageError(absl::StrFormat("%s must be a number from %.10g to %.10g, not '%s'", subject,
                                   least, most, text));
}

Registry<CommandInfo>& Commands() {
  static Registry<CommandInfo> registry("command");
  return registry;
}

}  // namespace gclab
