#include "workloads/replay/v8_parts.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

namespace gclab::replay {
namespace {

constexpr size_t kEscapeBytes = 6;
constexpr size_t kPairBytes = 2 * kEscapeBytes;

// V8 writes half of a surrogate pair for some strings, which RapidJSON would refuse. This replaces
// those that start before `end`, and returns where the last escape ends if that is later.
size_t MendSurrogates(std::string& text, size_t end) {
  const auto escapes = [&](size_t at, std::string_view second_digits) {
    return at + kEscapeBytes <= text.size() && text[at] == '\\' && text[at + 1] == 'u' &&
           (text[at + 2] | 0x20) == 'd' &&
           second_digits.find(static_cast<char>(text[at + 3] | 0x20)) != std::string_view::npos;
  };
  for (size_t at = 0; (at = text.find('\\', at)) < end; end = std::clamp(at, end, text.size())) {
    if (escapes(at, "89ab") && escapes(at + kEscapeBytes, "cdef")) {
      at += kPairBytes;
    } else if (escapes(at, "89abcdef")) {
      text.replace(at + 2, 4, "fffd");
      at += kEscapeBytes;
    } else {
      at += 2;
    }
  }
  return end;
}

// RapidJSON's input stream. It reads a zero at the end.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(ByteSource& source) : source_(&source) { Refill(); }

  char Peek() const { return *at_; }
  char Take() {
    const char taken = *at_;
    if (++at_ == end_) [[unlikely]]
      Refill();
    return taken;
  }
  size_t Tell() const {
    return source_->offset() - (ended() ? 0 : static_cast<size_t>(end_ - at_));
  }
  bool ended() const { return end_ == kEnd + 1; }
  // After a number in an array, takes the plain ones that follow. They are nearly the whole file,
  // and RapidJSON spends most of its time on them mispredicting their lengths.
  void TakeMoreNumbers(Numbers& into) {
    constexpr ptrdiff_t kLongestStep = 20;
    const char* at = at_;
    while (end_ - at > kLongestStep) {
      const char* comma = at + (*at == '\n' ? 1 : 0);
      if (*comma != ',') break;
      uint64_t word = 0;
      std::memcpy(&word, comma + 1, sizeof(word));
      const uint64_t digits = word ^ 0x3030303030303030;
      const uint64_t others = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
      const int length = std::countr_zero(others) / 8;
      const char next = comma[1 + length];
      if (length == 0 || (next != ',' && next != '\n')) break;
      // Pairs of digits, then fours, then all eight.
      uint64_t value = digits << 8 * (8 - length);
      value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ff;
      value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffff;
      into.Add((value * 10000 + (value >> 32)) & 0xffffffff);
      at = comma + 1 + length;
    }
    at_ = at;
  }
  // Only parsing in place calls these.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  static constexpr char kEnd[1] = {};

  void Refill() {
    const std::string_view ahead = source_->Peek(2 * kPairBytes);
    piece_ = ahead;
    const size_t whole = MendSurrogates(
        piece_, ahead.size() < 2 * kPairBytes ? ahead.size() : ahead.size() - kPairBytes);
    source_->Advance(whole);
    at_ = whole == 0 ? kEnd : piece_.data();
    end_ = at_ + std::max<size_t>(whole, 1);
  }

  std::string piece_;
  ByteSource* source_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

// RapidJSON's handler. It keeps only what the graph needs.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler>, public V8Parts {
 public:
  explicit Handler(JsonStream& stream) : stream_(stream) {}

  bool Uint(unsigned number) { return Uint64(number); }
  bool Uint64(uint64_t number) {
    if (filling_ != nullptr) [[likely]] {
      filling_->Add(number);
      stream_.TakeMoreNumbers(*filling_);
    } else if (path_ == "/snapshot/node_count" || path_ == "/snapshot/edge_count") {
      declared[path_] = number;
    }
    return !in_strings_ || Default();
  }
  bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    if (in_strings_) {
      AddString({text, length});
    } else if (path_.starts_with("/snapshot/meta/")) {
      meta[path_].emplace_back(text, length);
    }
    return filling_ == nullptr || Default();
  }
  bool Default() {
    if (filling_ != nullptr)
      problem = "`nodes` and `edges` must hold only whole numbers that are not negative";
    if (in_strings_) problem = "`strings` must hold only strings";
    return problem.empty();
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    path_.resize(opened_at_.back());
    path_ += '/' + std::string(text, std::min<size_t>(length, kLongestName));
    return true;
  }
  bool StartObject() { return Open(); }
  bool EndObject(rapidjson::SizeType /*count*/) { return Close(); }
  bool StartArray() {
    if (!Open()) return false;
    filling_ = path_ == "/nodes" ? &nodes : path_ == "/edges" ? &edges : nullptr;
    in_strings_ = path_ == "/strings";
    if ((filling_ != nullptr || in_strings_) && !arrays.emplace(path_, 0).second)
      problem = "`" + path_.substr(1) + "` comes twice";
    path_ += "[]";
    return problem.empty();
  }
  bool EndArray(rapidjson::SizeType /*count*/) {
    filling_ = nullptr;
    in_strings_ = false;
    return Close();
  }

  std::string problem;

 private:
  static constexpr size_t kLongestName = 100;

  bool Open() {
    constexpr size_t kMaxDepth = 2000;
    opened_at_.push_back(path_.size());
    if (opened_at_.size() > kMaxDepth) problem = "the JSON is nested too deeply";
    return Default();
  }
  bool Close() {
    path_.resize(opened_at_.back());
    opened_at_.pop_back();
    return true;
  }
  void AddString(std::string_view text) {
    constexpr std::string_view kMarker = ") pair in WeakMap (table @";
    const size_t marker = text.ends_with(')') ? text.rfind(kMarker) : std::string_view::npos;
    if (uint64_t id = 0;
        marker != std::string_view::npos &&
        std::from_chars(text.data() + marker + kMarker.size(), text.end(), id).ec == std::errc()) {
      table_ids[strings()] = id;
    }
    string_bytes += text.substr(0, kLongestName);
    string_ends.Add(string_bytes.size());
  }

  JsonStream& stream_;
  std::string path_;
  std::vector<size_t> opened_at_;
  Numbers* filling_ = nullptr;
  bool in_strings_ = false;
};

}  // namespace

V8Parts V8Parts::Parse(ByteSource& source) {
  JsonStream stream(source);
  Handler parts(stream);
  const rapidjson::ParseResult parsed = rapidjson::Reader().Parse(stream, parts);
  if (parsed.IsError() || !stream.ended()) {
    source.Fail("byte " + std::to_string(stream.Tell()),
                !parts.problem.empty() ? parts.problem
                : stream.ended()       ? "the file is truncated"
                                       : std::string("bad JSON. ") +
                                       (parsed.IsError() ? GetParseError_En(parsed.Code())
                                                         : "It holds a zero byte."));
  }
  return std::move(static_cast<V8Parts&>(parts));
}

}  // namespace gclab::replay
