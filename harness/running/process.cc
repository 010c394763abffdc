#include "harness/running/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "harness/files.h"
#include "heap/bytes.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

constexpr int kCannotStart = 127;
constexpr size_t kMaxOutput = 64 * kMiB;

// Between fork and exec, so it allocates nothing.
[[noreturn]] void BecomeProgram(char* const* argv, const char* folder, pid_t parent, int out,
                                int err) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (getppid() == parent && dup2(nothing, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
      dup2(err, STDERR_FILENO) >= 0 && (*folder == '\0' || chdir(folder) == 0)) {
    execvp(argv[0], argv);
  }
  _exit(kCannotStart);
}

// Reads both pipes to their ends. Returns false if the deadline comes first.
bool Drain(std::array<pollfd, 2> pipes, std::array<std::string*, 2> texts, Nanos deadline) {
  std::array<char, 64 * kKiB> piece{};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    const Nanos left = deadline - Now();
    if (left <= 0) return false;
    const auto wait_ms = static_cast<int>(std::min<Nanos>(left / kMillisecond + 1, 60000));
    if (poll(pipes.data(), pipes.size(), wait_ms) <= 0) continue;
    for (size_t index = 0; index < pipes.size(); ++index) {
      if (pipes[index].revents == 0) continue;
      const ssize_t count = read(pipes[index].fd, piece.data(), piece.size());
      if (count <= 0) {
        pipes[index].fd = -1;
      } else if (texts[index]->size() < kMaxOutput) {
        texts[index]->append(piece.data(), static_cast<size_t>(count));
      }
    }
  }
  return true;
}

Nanos ToNanos(timeval time) { return time.tv_sec * kSecond + time.tv_usec * kMicrosecond; }

}  // namespace

Finished RunProgram(const std::vector<std::string>& command, double timeout_seconds,
                    const std::filesystem::path& folder) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  std::array<int, 2> out{};
  std::array<int, 2> err{};
  const pid_t parent = getpid();
  const bool piped = pipe2(out.data(), O_CLOEXEC) == 0 && pipe2(err.data(), O_CLOEXEC) == 0;
  const pid_t child = piped ? fork() : -1;
  if (child < 0) throw Error("cannot start '" + command[0] + "': " + LastSystemError());
  if (child == 0) BecomeProgram(argv.data(), folder.c_str(), parent, out[1], err[1]);
  close(out[1]);
  close(err[1]);

  Finished finished;
  finished.timed_out =
      !Drain({{{out[0], POLLIN, 0}, {err[0], POLLIN, 0}}}, {&finished.out, &finished.err},
             Now() + static_cast<Nanos>(timeout_seconds * kSecond));
  if (finished.timed_out) kill(child, SIGKILL);
  close(out[0]);
  close(err[0]);
  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status)) finished.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) finished.signal = WTERMSIG(status);
  finished.cpu = ToNanos(usage.ru_utime) + ToNanos(usage.ru_stime);
  return finished;
}

std::string ShellWords(const std::vector<std::string>& command) {
  return absl::StrJoin(command, " ", [](std::string* line, const std::string& word) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
      return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
             std::string_view("-_./:=,+").find(letter) != std::string_view::npos;
    });
    *line += plain ? word : "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
  });
}

}  // namespace gclab
