// Not for users: it is the fresh process in which other commands measure a workload.

#include <iostream>

#include "harness/command.h"
#include "harness/running/runner.h"

namespace gclab {
namespace {

class CalibrateCommand : public Command {
 public:
  void Declare(Arguments& arguments) override { order_.DeclareWorkload(arguments); }
  ExitCode Run() override {
    std::cout << Dump(CalibrateHere(order_)) << '\n';
    return ExitCode::kDone;
  }

 private:
  RunOrder order_;
};

const bool kCalibrateRegistered = RegisterCommand<CalibrateCommand>("calibrate", "");

}  // namespace
}  // namespace gclab
