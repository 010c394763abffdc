#include "harness/validation/validate.h"

#include <iostream>
#include <limits>

#include "harness/command.h"
#include "harness/plugins.h"
#include "harness/recipes/built_in.h"
#include "harness/running/measurements.h"

namespace gclab {
namespace {

class ValidateCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Texts("--type", "NAME", names_, "Only this type (default: all)");
    arguments.Integer("--seed", seed_, 0, std::numeric_limits<uint64_t>::max(),
                      "Of the generated sequences (default 1)");
    arguments.Switch("--json", json_, "Print JSON");
  }

  ExitCode Run() override {
    if (LoadedPlugins().empty()) RegisterBuiltInTypes();
    if (Types().Names().empty()) {
      throw UsageError(
          "no plugin registers a type to validate: see RegisterType or GCLAB_REGISTER_TYPE");
    }
    for (const std::string& name : names_) Types().Find(name);
    Json types = Json::array();
    size_t faulty = 0;
    for (const std::string& name : names_.empty() ? Types().Names() : names_) {
      const Validation validation = Validate(Types().Find(name), seed_);
      faulty += validation.sound() ? 0 : 1;
      types.push_back(JsonOfValidation(validation));
      if (!json_) std::cout << validation.Text() << '\n' << std::flush;
    }
    if (json_) {
      std::cout << Dump({{"sound", faulty == 0}, {"types", types}}) << '\n';
    } else {
      std::cout << types.size() - faulty << " sound, " << faulty << " faulty\n";
    }
    return faulty == 0 ? ExitCode::kDone : ExitCode::kFailed;
  }

 private:
  static Json JsonOfValidation(const Validation& validation) {
    static constexpr std::array kStatuses = {"passed", "failed", "not applicable"};
    Json entry = {{"name", validation.type},
                  {"sound", validation.sound()},
                  {"checks", Json::array()},
                  {"findings", Json::array()}};
    for (const Validation::Check& check : validation.checks) {
      entry["checks"].push_back({{"id", IdOf(check.fault)},
                                 {"status", kStatuses[static_cast<size_t>(check.status)]},
                                 {"reason", check.reason}});
    }
    for (const Finding& finding : validation.findings) entry["findings"].push_back(JsonOf(finding));
    return entry;
  }

  std::vector<std::string> names_;
  uint64_t seed_ = 1;
  bool json_ = false;
};

const bool kValidateRegistered = RegisterCommand<ValidateCommand>(
    "validate", "Check custom scanners: a plugin's, or else the built-in ones");

}  // namespace
}  // namespace gclab
