// The gclab command: parses the command line for whichever subcommands have registered.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <exception>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/command.h"
#include "harness/plugins.h"
#include "harness/version.h"
#include "heap/unknown_name.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

void AddArgument(CLI::App& app, const Arguments::Argument& argument) {
  if (argument.placeholder.empty()) {
    app.add_flag_callback(argument.name, [take = argument.take] { take(""); }, argument.help);
    return;
  }
  const auto take_all = [take = argument.take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  const bool positional = !argument.name.starts_with("--");
  CLI::Option* option = app.add_option(argument.name, take_all, argument.help);
  option->type_name(positional ? "" : argument.placeholder)->required(argument.required);
  // A repeatable flag takes one value each time, so that it never swallows a positional.
  if (argument.repeatable) option->expected(1, -1)->allow_extra_args(positional)->take_all();
}

// CLI11 would only say that these were not expected.
void RejectLeftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining();
  if (leftovers.empty()) return;
  const std::string& first = leftovers.front();
  std::vector<std::string> valid;
  if (first.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) valid.push_back(option->get_name());
    }
    throw UsageError(UnknownNameMessage("option", first.substr(0, first.find('=')), valid));
  }
  if (app.get_parent() != nullptr) {
    const bool setting =
        first.find('=') != std::string::npos && app.get_option_no_throw("--set") != nullptr;
    throw UsageError("unexpected argument '" + first + "'; " +
                     (setting ? "did you mean --set " + first + "?"
                              : "see gclab " + app.get_name() + " --help"));
  }
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) valid.push_back(command->get_name());
  }
  throw UsageError(UnknownNameMessage("command", first, valid));
}

ExitCode Dispatch(int argc, char** argv) {
  CLI::App app("A testbed for comparing garbage collectors.", "gclab");
  app.set_version_flag("--version", "gclab " GCLAB_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  std::vector<std::string> plugins;
  Arguments common;
  common.Texts("--plugin", "FILE", plugins, "Load collectors, workloads and types from a library");
  AddArgument(app, common.declared().front());

  std::map<std::string, std::unique_ptr<Command>> commands;
  for (const std::string& name : Commands().Names()) {
    const CommandInfo& info = Commands().Find(name);
    Arguments arguments;
    (commands[name] = info.make())->Declare(arguments);
    CLI::App* subcommand = app.add_subcommand(name, info.summary);
    subcommand->group(info.summary.empty() ? "" : "Commands");
    for (const auto& argument : arguments.declared()) AddArgument(*subcommand, argument);
    AddArgument(*subcommand, common.declared().front());
  }

  // CLI11 takes them last first. `gclab help run` means `gclab run --help`.
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc),
                                 std::make_reverse_iterator(argv + 1));
  if (!words.empty() && words.back() == "help") {
    words.pop_back();
    words.insert(words.begin(), "--help");
  }
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kDone : ExitCode::kBadUsage;
  }
  RejectLeftovers(app);
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return ExitCode::kBadUsage;
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  RejectLeftovers(chosen);
  for (const std::string& plugin : plugins) LoadPlugin(plugin);
  const ExitCode code = commands.at(chosen.get_name())->Run();
  if (!std::cout.flush()) throw Error("cannot write to standard output");
  return code;
}

int Complain(const std::exception& error, ExitCode code) {
  std::cerr << "gclab: " << error.what() << '\n';
  return static_cast<int>(code);
}

}  // namespace
}  // namespace gclab

int main(int argc, char** argv) {
  using gclab::Complain;
  using gclab::ExitCode;
  try {
    return static_cast<int>(gclab::Dispatch(argc, argv));
  } catch (const gclab::UsageError& error) {
    return Complain(error, ExitCode::kBadUsage);
  } catch (const gclab::OutOfMemory& error) {
    return Complain(error, ExitCode::kOutOfMemory);
  } catch (const gclab::Unsupported& error) {
    return Complain(error, ExitCode::kUnsupported);
  } catch (const std::exception& error) {
    return Complain(error, ExitCode::kFailed);
  }
}
