#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heap/registry.h"

namespace gclab {

enum class ExitCode : uint8_t {
  kDone = 0,
  kFailed = 1,  // A wrong answer, a crash, a fault found, or a regression.
  kBadUsage = 2,
  kOutOfMemory = 3,
  kUnsupported = 4,
};

// A command's arguments. A name that starts with "--" is a flag; any other is positional.
// Each declaration names the variable that receives the value, and keeps its default otherwise.
class Arguments {
 public:
  struct Argument {
    Argument& Required() {
      required = true;
      return *this;
    }

    std::string name;
    std::string placeholder;  // "FILE" in the help. Empty for a switch.
    std::string help;
    // Called for each value given. Throws UsageError.
    std::function<void(const std::string&)> take;
    bool repeatable = false;
    bool required = false;
  };

  void Switch(std::string name, bool& target, std::string help);
  Argument& Text(std::string name, std::string placeholder, std::string& target, std::string help);
  Argument& Texts(std::string name, std::string placeholder, std::vector<std::string>& target,
                  std::string help);
  // `target` is an integer or an optional one.
  template <class Target>
  Argument& Integer(const std::string& name, Target& target, uint64_t least, uint64_t most,
                    std::string help) {
    return Add({name, "N", std::move(help), [=, &target](const std::string& text) {
                  target = ParseInteger(name, text, least, most);
                }});
  }
  // `target` is a double or an optional one.
  template <class Target>
  Argument& Number(const std::string& name, std::string placeholder, Target& target, double least,
                   double most, std::string help) {
    return Add(
        {name, std::move(placeholder), std::move(help),
         [=, &target](const std::string& text) { target = ParseNumber(name, text, least, most); }});
  }
  Argument& Add(Argument argument) { return declared_.emplace_back(std::move(argument)); }

  const std::vector<Argument>& declared() const { return declared_; }

  // These throw UsageError, naming `subject` and the range.
  static uint64_t ParseInteger(const std::string& subject, const std::string& text, uint64_t least,
                               uint64_t most);
  static double ParseNumber(const std::string& subject, const std::string& text, double least,
                            double most);

 private:
  std::vector<Argument> declared_;
};

// One subcommand of `gclab`. Every one takes `--plugin`, and the plugins are loaded before Run.
class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Arguments& arguments) = 0;
  // What it throws is printed, and its type picks the exit code: UsageError is kBadUsage.
  virtual ExitCode Run() = 0;
};

struct CommandInfo {
  std::string name;
  std::string summary;  // Empty for a command that only gclab itself calls.
  std::function<std::unique_ptr<Command>()> make;
};

Registry<CommandInfo>& Commands();

template <class Derived>
bool RegisterCommand(std::string name, std::string summary) {
  return Commands().Add(
      {std::move(name), std::move(summary), [] { return std::make_unique<Derived>(); }});
}

}  // namespace gclab
