#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heap/machine.h"

namespace gclab {

struct Finished {
  int exit_code = -1;  // If it exited.
  int signal = 0;      // If it did not.
  bool timed_out = false;
  std::string out;
  std::string err;
  Nanos cpu = 0;
};

// Runs a program, with no shell and no input, and kills it at the time limit or if this process
// dies. A program that cannot be started exits with 127.
Finished RunProgram(const std::vector<std::string>& command, double timeout_seconds,
                    const std::filesystem::path& folder = {});

// For people to read, and to paste into a shell.
std::string ShellWords(const std::vector<std::string>& command);

}  // namespace gclab
