#include <re2/re2.h>

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "workloads/runtime/regexps.h"

namespace gclab::runtime {
namespace {

class Re2Matcher final : public Matcher {
 public:
  Re2Matcher(const std::string& pattern, const RE2::Options& options) : regexp_(pattern, options) {}

  const RE2& regexp() const { return regexp_; }

  bool Search(std::string_view subject, size_t from, std::vector<uint32_t>& bounds) const override {
    const int count = regexp_.NumberOfCapturingGroups() + 1;
    absl::InlinedVector<re2::StringPiece, 8> groups(static_cast<size_t>(count));
    if (!regexp_.Match(subject, from, subject.size(), RE2::UNANCHORED, groups.data(), count))
      return false;
    for (const re2::StringPiece group : groups) {
      const auto begin = group.data() == nullptr
                             ? kUnmatched
                             : static_cast<uint32_t>(group.data() - subject.data());
      bounds.insert(bounds.end(), {begin, static_cast<uint32_t>(begin + group.size())});
    }
    return true;
  }

  std::string LiteralPrefix() const override {
    constexpr int kLongest = 256;
    std::string lowest;
    std::string highest;
    if (!regexp_.PossibleMatchRange(&lowest, &highest, kLongest)) return "";
    auto end = std::ranges::mismatch(lowest, highest).in1;
    // The two may part inside a character.
    while (end != lowest.end() && end != lowest.begin() && (*end & 0xc0) == 0x80) --end;
    return {lowest.begin(), end};
  }

  size_t bytes() const override { return static_cast<size_t>(regexp_.options().max_mem()); }

 private:
  RE2 regexp_;
};

class LiteralMatcher final : public Matcher {
 public:
  explicit LiteralMatcher(std::string text) : text_(std::move(text)) {}

  bool Search(std::string_view subject, size_t from, std::vector<uint32_t>& bounds) const override {
    const size_t begin = subject.find(text_, from);
    if (begin == std::string_view::npos) return false;
    bounds = {static_cast<uint32_t>(begin), static_cast<uint32_t>(begin + text_.size())};
    return true;
  }
  std::string LiteralPrefix() const override { return text_; }
  size_t bytes() const override { return sizeof(*this) + text_.capacity(); }

 private:
  std::string text_;
};

}  // namespace

std::unique_ptr<Matcher> CompileRe2(const std::string& pattern) {
  RE2::Options options(RE2::Quiet);
  // RE2 keeps its program and its caches within this, so it is no more than the pattern needs.
  for (int64_t allowed = 64 * kKiB;; allowed *= 4) {
    options.set_max_mem(allowed);
    auto matcher = std::make_unique<Re2Matcher>(pattern, options);
    const RE2& regexp = matcher->regexp();
    constexpr int64_t kBytesToAnInstruction = 2048;
    const bool largest = allowed >= static_cast<int64_t>(64 * kMiB);
    if (regexp.ok() && (largest || regexp.ProgramSize() * kBytesToAnInstruction <= allowed))
      return matcher;
    if (!regexp.ok() && (largest || regexp.error_code() != RE2::ErrorPatternTooLarge)) {
      throw RuntimeError("bad regexp: " + regexp.error());
    }
  }
}

std::unique_ptr<Matcher> CompileLiteral(const std::string& pattern) {
  return std::make_unique<LiteralMatcher>(pattern);
}

}  // namespace gclab::runtime
