#include "workloads/replay/load.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "absl/strings/str_format.h"
#include "heap/bytes.h"
#include "shapes/errors.h"
#include "workloads/replay/readers.h"

namespace gclab::replay {
namespace {

using OpenFile = std::unique_ptr<FILE, int (*)(FILE*)>;

OpenFile Open(const std::string& path) {
  if (path.empty()) throw UsageError("the workload needs a file: --set file=FILE");
  OpenFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) throw UsageError("cannot read '" + path + "': " + std::strerror(errno));
  return file;
}

// The variable that holds the descriptor of the parsed file. It changes if the file does, and with
// the layout below, since `gclab diff` starts other builds.
std::string VariableFor(const OpenFile& file, const std::string& path) {
  struct stat status{};
  fstat(fileno(file.get()), &status);
  if (static_cast<uint64_t>(status.st_size) > MaxInputBytes()) {
    throw UsageError("cannot read '" + path + "': it is past the limit of " +
                     FormatBytes(MaxInputBytes()));
  }
  return absl::StrFormat("GCLAB_PARSED_1_%x_%x_%x_%x_%x", status.st_dev, status.st_ino,
                         status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Writes or reads a recording's memory as it is.
class Transfer {
 public:
  Transfer(int descriptor, bool writing) : descriptor_(descriptor), writing_(writing) {}

  void Whole(Recording& all) {
    Graph& graph = all.graph;
    Parts(all.format, graph.bytes, graph.types, graph.type_names, graph.first_edge, graph.edges,
          graph.weak_edges, graph.weak_entries, graph.roots, all.trace.operations, all.trace.cells,
          all.trace.peak_live_bytes, all.trace.read_sum, all.count_names, all.counts);
  }

 private:
  template <class... T>
  void Parts(T&... parts) {
    (Part(parts), ...);
  }

  template <class T>
  void Part(T& part) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      Bytes(&part, sizeof(T));
    } else {
      size_t size = part.size();
      Part(size);
      part.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        Bytes(part.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& element : part) Part(element);
      }
    }
  }

  void Bytes(void* data, size_t size) {
    for (char* at = static_cast<char*>(data); size != 0;) {
      const ssize_t done =
          writing_ ? pwrite(descriptor_, at, size, offset_) : pread(descriptor_, at, size, offset_);
      if (done <= 0)
        throw Error(std::string("cannot pass a parsed file between processes: ") +
                    std::strerror(errno));
      at += done;
      offset_ += done;
      size -= static_cast<size_t>(done);
    }
  }

  int descriptor_;
  bool writing_;
  off_t offset_ = 0;
};

Recording Parse(const OpenFile& file, const std::string& path) {
  ByteSource source(file.get(), path);
  return Read(source);
}

}  // namespace

std::shared_ptr<const Recording> Load(const std::string& path) {
  static std::string last_variable;
  static std::shared_ptr<Recording> last;
  const OpenFile file = Open(path);
  const std::string variable = VariableFor(file, path);
  if (variable == last_variable) return last;
  auto recording = std::make_shared<Recording>();
  if (const char* descriptor = std::getenv(variable.c_str())) {
    Transfer(std::stoi(descriptor), /*writing=*/false).Whole(*recording);
  } else {
    *recording = Parse(file, path);
  }
  last_variable = variable;
  return last = recording;
}

void ShareWithChildren(const std::string& path) {
  const OpenFile file = Open(path);
  const std::string variable = VariableFor(file, path);
  if (std::getenv(variable.c_str()) != nullptr) return;
  Recording recording = Parse(file, path);
  const int descriptor = memfd_create("gclab", 0);
  Transfer(descriptor, /*writing=*/true).Whole(recording);
  setenv(variable.c_str(), std::to_string(descriptor).c_str(), 1);
}

}  // namespace gclab::replay
