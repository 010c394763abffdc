#include "harness/validation/isolation.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// Reads what the child prints until it ends. Returns false if its beats stop first.
bool Listen(int output, const std::atomic<uint64_t>& beats, Nanos patience, std::string& said) {
  constexpr size_t kMaxSaid = 400;
  constexpr Nanos kTick = 20 * kMillisecond;
  uint64_t heard = 0;
  for (Nanos silent = 0; silent < patience;) {
    const Nanos start = Now();
    pollfd waited = {output, POLLIN, 0};
    if (poll(&waited, 1, kTick / kMillisecond) > 0) {
      std::array<char, kMaxSaid> piece{};
      const ssize_t count = read(output, piece.data(), piece.size());
      if (count == 0) return true;
      if (count > 0 && said.size() < kMaxSaid)
        said.append(piece.data(), static_cast<size_t>(count));
    }
    // A tick at most, so that a suspended machine does not count against the child.
    const uint64_t now_heard = beats;
    silent =
        std::exchange(heard, now_heard) == now_heard ? silent + std::min(Now() - start, kTick) : 0;
  }
  return false;
}

}  // namespace

void Lifeline::Suggest(int code, const std::vector<std::string>& texts) {
  length_ = absl::StrJoin(texts, std::string(1, '\0')).copy(texts_.data(), texts_.size());
  code_ = code;
}

void Lifeline::Conclude(int code, const std::vector<std::string>& texts) {
  while (concluding_.exchange(true)) pause();
  Suggest(code, texts);
  _exit(0);
}

Isolated Isolate(absl::FunctionRef<void(Lifeline&)> body, Nanos patience) {
  void* shared =
      mmap(nullptr, sizeof(Lifeline), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const absl::Cleanup unmap = [&] { munmap(shared, sizeof(Lifeline)); };
  std::array<int, 2> output{};
  std::fflush(nullptr);
  const pid_t child = shared != MAP_FAILED && pipe2(output.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  // The mapping is zeroed, which is a Lifeline as it starts.
  Lifeline& lifeline = *static_cast<Lifeline*>(shared);
  if (child == 0) {
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output[1], STDOUT_FILENO);
    dup2(output[1], STDERR_FILENO);
    // Nothing may unwind into the parent's frames.
    [&]() noexcept { body(lifeline); }();
    lifeline.returned_ = true;
    _exit(0);
  }
  close(output[1]);
  Isolated result;
  std::string said;
  result.hung = !Listen(output[0], lifeline.beats_, patience, said);
  close(output[0]);
  if (result.hung) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  result.code = lifeline.code_;
  result.texts = absl::StrSplit(std::string(lifeline.texts_.data(), lifeline.length_), '\0');
  result.step = lifeline.step_;
  result.phase = lifeline.phase_;
  result.flags = lifeline.flags_;
  if ((lifeline.returned_ && status == 0) || result.code) return result;
  result.death = result.hung           ? "hung"
                 : WIFSIGNALED(status) ? absl::StrCat("crashed with signal ", WTERMSIG(status),
                                                      " (", strsignal(WTERMSIG(status)), ")")
                                       : absl::StrCat("exited with ", WEXITSTATUS(status));
  if (!said.empty()) absl::StrAppend(&result.death, ", saying: ", absl::StripAsciiWhitespace(said));
  return result;
}

}  // namespace gclab
