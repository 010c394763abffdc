#include "workloads/random.h"
#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {
namespace {

// Each request writes a line, changes its encoding, splits it into words, counts them in a hash,
// matches the first, and joins them again. The words of the newest lines stay live.
class TextWork final : public RuntimeWorkload {
 public:
  explicit TextWork(const WorkloadInput& input)
      : RuntimeWorkload(input), lines_(CountOf(input, "lines")), words_(CountOf(input, "words")) {}

  uint64_t Answer() const {
    std::vector<uint64_t> counts(words_);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      std::array<size_t, kWordsInALine> line{};
      for (size_t& word : line) {
        word = Draw(random);
        ++counts[word];
        sum += Stem(word).size() + std::to_string(word).size() + 1;
      }
      sum += line[0] + counts[line[0]] - 1;
    }
    return sum;
  }

 private:
  static constexpr size_t kWordsInALine = 10;

  // Common words are commoner.
  size_t Draw(Random& random) const { return random.Below(random.Below(words_) + 1); }

  static std::u32string_view Stem(size_t word) {
    return word % 97 == 96   ? U"\U0001d54a\U0001d565"
           : word % 23 == 22 ? U"\u0441\u043b\u043e\u0432\u043e"
           : word % 7 == 6   ? U"caf\u00e9"
                             : U"word";
  }

  static Value NewWord(Runtime& rt, size_t word) {
    std::string bytes;
    for (const char32_t character : Stem(word)) kUtf8.encode(character, bytes);
    const Value text = NewString(rt, bytes + std::to_string(word));
    return Recode(rt, text, NarrowestFor(TextOf(text).widest));
  }

  void Work(Runtime& rt, Worker& worker) override {
    const Value vocabulary = NewArray(rt);
    for (size_t word = 0; word < words_; ++word) Push(rt, vocabulary, NewWord(rt, word));
    const Value space = NewString(rt, " ");
    const Value dash = NewString(rt, "-");
    const Value blank = NewRegexp(rt, " ", CompileLiteral);
    const Value numbered = NewRegexp(rt, "^[^0-9]+([0-9]+)");
    const Value counts = NewHash(rt);
    const Value kept = NewArray(rt);
    Random random(seed_);
    ServeAll(rt, worker, [&](size_t request) {
      const Value line = NewScalar(rt);
      for (size_t index = 0; index < kWordsInALine; ++index) {
        Update(rt, line, Op::kConcatenate,
               Fetch(rt, vocabulary, static_cast<int64_t>(Draw(random))));
        Update(rt, line, Op::kConcatenate, space);
      }
      const Value words =
          Split(rt, blank, request % 2 == 0 ? Recode(rt, Fetch(rt, line), kUtf8) : line);
      for (int64_t index = 0; const Value word = Fetch(rt, words, index); ++index)
        Update(rt, counts, Key(rt, word), Op::kIncrement);
      Store(rt, kept, static_cast<int64_t>(request % lines_), NewReference(rt, words));
      const Value first = Fetch(rt, words, 0);
      return ToInteger(rt, Capture(rt, FirstMatch(rt, numbered, first), 1)) +
             ToInteger(rt, Fetch(rt, counts, Key(rt, first))) +
             static_cast<int64_t>(TextOf(Join(rt, dash, words)).length);
    });
  }

  size_t lines_;
  size_t words_;
};

const bool kTextRegistered = RegisterWorkload<TextWork>({
    .name = "text",
    .summary = "Splits, matches, joins and counts the words of generated text in mixed encodings",
    .parameters = {OptionSpec::Integer("lines", 20000, 1, 100000000, "Kept by each thread"),
                   OptionSpec::Integer("words", 20000, 1, 100000000, "In the vocabulary"),
                   OptionSpec::Integer("requests", 200000, 1, 100000000, "For each thread"),
                   RuntimeWorkload::StrategyParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"lines", "4000"}, {"words", "4000"}, {"requests", "20000"}},
    .tiny = {{"lines", "10"}, {"words", "120"}, {"requests", "100"}},
});

}  // namespace
}  // namespace gclab::runtime
