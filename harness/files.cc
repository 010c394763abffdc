#include "harness/files.h"

#include <cerrno>
#include <fstream>
#include <functional>
#include <system_error>

#include "absl/strings/str_format.h"
#include "heap/bytes.h"
#include "shapes/errors.h"
#include "workloads/draft_file.h"

namespace gclab {
namespace {

template <class Take>
void ReadInPieces(const std::filesystem::path& file, Take take) {
  std::ifstream in(file, std::ios::binary);
  std::string piece(256 * kKiB, '\0');
  while (in.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() > 0) {
    take(std::string_view(piece).substr(0, static_cast<size_t>(in.gcount())));
  }
  if (!in.eof()) throw UsageError("cannot read '" + file.string() + "': " + LastSystemError());
}

}  // namespace

std::string LastSystemError() { return std::generic_category().message(errno); }

std::string ReadFile(const std::filesystem::path& file) {
  constexpr size_t kMaxBytes = 2 * kGiB;
  std::string contents;
  std::error_code unknown;
  const auto refuse = [&] {
    throw UsageError("'" + file.string() + "' is over the limit of 2 GiB");
  };
  if (std::filesystem::file_size(file, unknown) > kMaxBytes && !unknown) refuse();
  ReadInPieces(file, [&](std::string_view piece) {
    if (contents.append(piece).size() > kMaxBytes) refuse();
  });
  return contents;
}

void WriteFile(const std::filesystem::path& file, std::string_view contents) {
  DraftFile draft(file);
  draft.out() << contents;
  draft.Commit();
}

std::string HashOfText(std::string_view text) {
  return absl::StrFormat("%016x", std::hash<std::string_view>()(text));
}

std::string HashOfFile(const std::filesystem::path& file) {
  std::string pieces;
  ReadInPieces(file, [&](std::string_view piece) { pieces += HashOfText(piece); });
  return HashOfText(pieces);
}

}  // namespace gclab
