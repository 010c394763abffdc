#include "workloads/replay/byte_source.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/escaping.h"
#include "heap/bytes.h"
#include "heap/machine.h"
#include "shapes/errors.h"

namespace gclab::replay {
namespace {

constexpr size_t kPiece = 256 * kKiB;

}  // namespace

class ByteSource::Decoder {
 public:
  Decoder(FILE* file, const ByteSource& source) : file_(file), source_(source) {
    Refill();
    if (unread_.starts_with("\x28\xb5\x2f\xfd")) zstd_ = ZSTD_createDCtx();
    constexpr int kGzipWindow = 15 + 16;
    gzip_ = unread_.starts_with("\x1f\x8b") && inflateInit2(&zlib_, kGzipWindow) == Z_OK;
  }
  ~Decoder() {
    ZSTD_freeDCtx(zstd_);
    if (gzip_) inflateEnd(&zlib_);
  }

  // Zero at the end.
  size_t Read(char* into, size_t room) {
    while (true) {
      if (unread_.empty()) Refill();
      if (unread_.empty() && between_frames_) return 0;
      const bool starved = unread_.empty();
      const size_t made = gzip_              ? Inflate(into, room)
                          : zstd_ != nullptr ? Unzstd(into, room)
                                             : Copy(into, room);
      if (made != 0) return made;
      if (starved && !between_frames_) source_.Fail("the compressed data is truncated");
    }
  }

 private:
  void Refill() {
    unread_ = {raw_.get(), std::fread(raw_.get(), 1, kPiece, file_)};
    if (std::ferror(file_) != 0) source_.Fail(std::strerror(errno));
  }

  size_t Copy(char* into, size_t room) {
    const size_t made = unread_.copy(into, room);
    unread_.remove_prefix(made);
    return made;
  }

  size_t Inflate(char* into, size_t room) {
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
    zlib_.avail_in = static_cast<uInt>(unread_.size());
    zlib_.next_out = reinterpret_cast<Bytef*>(into);
    zlib_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      source_.Fail(std::string("the gzip data is damaged: ") +
                   (zlib_.msg != nullptr ? zlib_.msg : zError(status)));
    }
    unread_.remove_prefix(unread_.size() - zlib_.avail_in);
    // jcmd writes many members, one after another.
    between_frames_ = status == Z_STREAM_END;
    if (between_frames_) inflateReset(&zlib_);
    return room - zlib_.avail_out;
  }

  size_t Unzstd(char* into, size_t room) {
    ZSTD_inBuffer in = {unread_.data(), unread_.size(), 0};
    ZSTD_outBuffer out = {into, room, 0};
    const size_t status = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(status) != 0)
      source_.Fail(std::string("the zstd data is damaged: ") + ZSTD_getErrorName(status));
    unread_.remove_prefix(in.pos);
    between_frames_ = status == 0;
    return out.pos;
  }

  FILE* file_;
  const ByteSource& source_;
  std::unique_ptr<char[]> raw_ = std::make_unique_for_overwrite<char[]>(kPiece);
  std::string_view unread_;
  bool between_frames_ = true;
  bool gzip_ = false;
  z_stream zlib_{};
  ZSTD_DCtx* zstd_ = nullptr;
};

uint64_t MaxInputBytes() { return std::min<uint64_t>(32 * kGiB, UsableMemory() / 3); }

ByteSource::ByteSource(FILE* file, std::string name)
    : name_(std::move(name)), decoder_(std::make_unique<Decoder>(file, *this)) {}

ByteSource::~ByteSource() = default;

void ByteSource::Fill(size_t wanted) {
  if (ended_) return;
  auto held = static_cast<size_t>(end_ - at_);
  if (held != 0) std::memmove(buffer_.data(), at_, held);
  // The buffer grows only as bytes arrive, so a length in the file is never trusted.
  while (held < wanted && !ended_) {
    const size_t room = std::min<uint64_t>(read_ + 4 * kKiB, kPiece);
    if (buffer_.size() < held + room) buffer_.resize(held + room);
    at_ = buffer_.data();
    end_ = at_ + held;
    const size_t made = decoder_->Read(buffer_.data() + held, room);
    ended_ = made == 0;
    held += made;
    end_ += made;
    read_ += made;
    if (read_ > MaxInputBytes())
      Fail("the contents are past the limit of " + FormatBytes(MaxInputBytes()));
  }
}

void ByteSource::Skip(uint64_t count) {
  while (count != 0)
    count -= Take(std::min<uint64_t>(count, std::max<size_t>(Peek(1).size(), 1))).size();
}

void ByteSource::Fail(const std::string& place, const std::string& cause) const {
  throw UsageError("cannot read '" + name_ + "' at " + place + ": " + cause);
}

void ByteSource::FailTruncated() const {
  Fail("byte " + std::to_string(read_), "the file is truncated");
}

std::string_view Lines::Next() {
  constexpr size_t kLongestLine = 16 * kMiB;
  while (true) {
    std::string_view text = source_.Peek(1);
    if (text.empty()) return text;
    ++number_;
    size_t end = text.find('\n');
    for (size_t searched = 0;
         end == std::string_view::npos && std::exchange(searched, text.size()) != text.size();) {
      if (searched > kLongestLine) Fail("the line is over 16 MiB long");
      text = source_.Peek(searched + 1);
      end = text.find('\n', searched);
    }
    source_.Advance(end == std::string_view::npos ? text.size() : end + 1);
    text = text.substr(0, end);
    while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
    while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
    if (text.empty()) continue;
    ++count_;
    terminated_ = end != std::string_view::npos;
    return text;
  }
}

std::string Printable(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string escaped = absl::CEscape(std::string(text.substr(0, kLongest)));
  return text.size() > kLongest ? escaped + "..." : escaped;
}

}  // namespace gclab::replay
