#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gclab::replay {

// The most that a file may hold, once decompressed: 32 GiB, or a third of the memory.
uint64_t MaxInputBytes();

// A file's bytes, decompressed if they are gzip or zstd. Each failure is a UsageError.
class ByteSource {
 public:
  class Decoder;

  // `name` is for messages.
  ByteSource(FILE* file, std::string name);
  ~ByteSource();

  // What has been read ahead: at least `wanted` bytes, unless the file ends first.
  std::string_view Peek(size_t wanted) {
    if (static_cast<size_t>(end_ - at_) < wanted) [[unlikely]]
      Fill(wanted);
    return {at_, static_cast<size_t>(end_ - at_)};
  }
  // No more than Peek gave.
  void Advance(size_t count) { at_ += count; }
  // These throw if the file ends first. The view lasts until the next call.
  std::string_view Take(size_t count) {
    if (Peek(count).size() < count) [[unlikely]]
      FailTruncated();
    return {std::exchange(at_, at_ + count), count};
  }
  void Skip(uint64_t count);

  uint64_t offset() const { return read_ - static_cast<uint64_t>(end_ - at_); }
  [[noreturn]] void Fail(const std::string& place, const std::string& cause) const;
  [[noreturn]] void Fail(const std::string& cause) const {
    Fail("byte " + std::to_string(offset()), cause);
  }

 private:
  void Fill(size_t wanted);
  [[noreturn]] void FailTruncated() const;

  std::string name_;
  std::vector<char> buffer_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  uint64_t read_ = 0;
  bool ended_ = false;
  // Last, since making it reads the file, and a failure there gives the offset.
  std::unique_ptr<Decoder> decoder_;
};

// The lines of a text that are not blank, without the space at their ends.
class Lines {
 public:
  explicit Lines(ByteSource& source) : source_(source) {}

  // Empty at the end. It lasts until the next call.
  std::string_view Next();
  // Without the blank ones.
  uint64_t count() const { return count_; }
  // Whether the last line had its newline.
  bool terminated() const { return terminated_; }
  [[noreturn]] void Fail(const std::string& cause) const {
    source_.Fail("line " + std::to_string(number_), cause);
  }

 private:
  ByteSource& source_;
  uint64_t number_ = 0;
  uint64_t count_ = 0;
  bool terminated_ = true;
};

inline bool IsSpace(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

// Text from a file, made safe and short enough for a message or a terminal.
std::string Printable(std::string_view text);

}  // namespace gclab::replay
