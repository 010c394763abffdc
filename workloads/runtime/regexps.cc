#include "workloads/runtime/regexps.h"

#include "absl/strings/ascii.h"
#include "workloads/runtime/arrays.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

// The engines that a serialised regexp can name.
constexpr std::array<Engine, 2> kBuiltInEngines = {CompileRe2, CompileLiteral};

struct Compiled : Object {
  Compiled(Birth birth, Mutator& m, std::string text, Engine compile)
      : Object(birth),
        pattern(std::move(text)),
        engine(compile),
        matcher(compile(pattern)),
        charge(m, matcher->bytes()) {}

  std::string pattern;
  Engine engine;
  std::unique_ptr<Matcher> matcher;
  OwnedCharge charge;
};

Local<Match> RunMatcher(Runtime& rt, Pmc* self, Pmc* subject, size_t from) {
  std::vector<uint32_t> found;
  found.reserve(8);
  if (!self->body<Compiled>()->matcher->Search(TextOf(subject).bytes, from, found)) return nullptr;
  auto bounds = rt.m.NewUnfilledVarray<uint32_t>(found.size());
  std::ranges::copy(found, bounds->data());
  return rt.m.New<Match>(rt.m.Hold(subject), std::move(bounds));
}

void WriteRegexp(Runtime& /*rt*/, Pmc* self, Writer& out) {
  const auto engine = std::ranges::find(kBuiltInEngines, self->body<Compiled>()->engine);
  if (engine == kBuiltInEngines.end())
    throw RuntimeError("cannot serialise a regexp with an engine of its own");
  out.Word(static_cast<uint64_t>(engine - kBuiltInEngines.begin()));
  out.Bytes(self->body<Compiled>()->pattern);
}

void ReadRegexp(Runtime& rt, Pmc* blank, Reader& in) {
  const uint64_t engine = in.Word();
  if (engine >= kBuiltInEngines.size()) in.Fail("a regexp has an unknown engine");
  const Value regexp = NewRegexp(rt, std::string(in.Bytes()), kBuiltInEngines[engine]);
  rt.m.Become(blank, kRegexpType.type.pmc, regexp->body());
}

// A string of its own, so that nothing can change its encoding. It shares the bytes if it can.
Value SubjectFor(Runtime& rt, Arg scalar) {
  const Value string = detail::StringOf(rt, detail::Borrow(rt, scalar).get());
  Value subject = rt.m.NewPmc(kUndefType.type.pmc);
  AssignSimple(rt, subject.get(), string.get());
  Freeze(subject);
  return TextOf(subject).ReadsAs(kUtf8) ? subject : Recode(rt, subject, kUtf8);
}

Local<Match> MatchFrom(Runtime& rt, Arg regexp, Arg subject, size_t from) {
  return HeldAs<RegexpType>(rt.m, regexp)->match(rt, regexp.get(), subject.get(), from);
}

size_t BoundOf(const Local<Match>& match, size_t index) {
  if (!match) throw RuntimeError("there was no match");
  return index < match->bounds->size() ? (*match->bounds.get())[index] : Matcher::kUnmatched;
}

}  // namespace

constinit const RegexpType kRegexpType = {
    .type = {{"Regexp"}, IdFor(Kind::kRegexp, 0), WriteRegexp, ReadRegexp},
    .match = RunMatcher,
    .literal_prefix = [](Runtime&,
                         Pmc* self) { return self->body<Compiled>()->matcher->LiteralPrefix(); },
};

const bool kRegexpTypeAdded = AddType(kRegexpType.type);

Value NewRegexp(Runtime& rt, const std::string& pattern, Engine engine) {
  Text::Checked(pattern, kUtf8);
  return rt.m.NewPmc(kRegexpType.type.pmc, rt.m.New<Compiled>(pattern, engine));
}

std::string LiteralPrefixOf(Runtime& rt, Arg regexp) {
  const HeldAs<RegexpType> held(rt.m, regexp);
  return held->literal_prefix != nullptr ? held->literal_prefix(rt, regexp.get()) : "";
}

Local<Match> FirstMatch(Runtime& rt, Arg regexp, Arg subject) {
  return MatchFrom(rt, regexp, SubjectFor(rt, subject), 0);
}

Local<Match> NextMatch(Runtime& rt, Arg regexp, const Local<Match>& last) {
  size_t from = BoundOf(last, 1);
  const std::string_view bytes = TextOf(last->subject).bytes;
  if (from == BoundOf(last, 0)) {
    if (from == bytes.size()) return nullptr;
    from += static_cast<size_t>(std::max(1, std::countl_one(static_cast<uint8_t>(bytes[from]))));
  }
  return MatchFrom(rt, regexp, last->subject, from);
}

Value Capture(Runtime& rt, const Local<Match>& match, size_t group) {
  const size_t begin = BoundOf(match, 2 * std::min<size_t>(group, UINT32_MAX));
  return begin == Matcher::kUnmatched
             ? nullptr
             : SliceBytes(rt, match->subject, begin, BoundOf(match, 2 * group + 1));
}

Value Prematch(Runtime& rt, const Local<Match>& match) {
  const size_t end = BoundOf(match, 0);
  return SliceBytes(rt, match->subject, 0, end);
}

Value Postmatch(Runtime& rt, const Local<Match>& match) {
  const size_t begin = BoundOf(match, 1);
  return SliceBytes(rt, match->subject, begin, TextOf(match->subject).bytes.size());
}

Value Substitute(Runtime& rt, Arg regexp, Arg subject, std::string_view replacement, bool all) {
  const Value text = SubjectFor(rt, subject);
  const HeldAs<RegexpType> held(rt.m, regexp);
  if (held->substitute != nullptr)
    return held->substitute(rt, regexp.get(), text.get(), replacement, all);
  std::string result;
  const auto copy = [&](size_t begin, size_t end) {
    if (begin != Matcher::kUnmatched) result += TextOf(text).bytes.substr(begin, end - begin);
  };
  size_t done = 0;
  for (auto match = MatchFrom(rt, regexp, text, 0); match;
       match = all ? NextMatch(rt, regexp, match) : nullptr) {
    copy(done, BoundOf(match, 0));
    done = BoundOf(match, 1);
    for (size_t at = 0; at < replacement.size(); ++at) {
      const char next =
          replacement[at] == '$' && at + 1 < replacement.size() ? replacement[at + 1] : ' ';
      if (absl::ascii_isdigit(static_cast<unsigned char>(next))) {
        const auto group = static_cast<size_t>(replacement[++at] - '0');
        copy(BoundOf(match, 2 * group), BoundOf(match, 2 * group + 1));
      } else {
        result += replacement[next == '$' ? ++at : at];
      }
    }
  }
  copy(done, SIZE_MAX);
  return NewString(rt, result);
}

Value Split(Runtime& rt, Arg regexp, Arg subject) {
  const Value text = SubjectFor(rt, subject);
  Value fields = NewArray(rt);
  size_t done = 0;
  size_t empty_at_end = 0;
  const auto add_field = [&](size_t end) {
    Push(rt, fields, SliceBytes(rt, text, done, end));
    empty_at_end = end == done ? empty_at_end + 1 : 0;
  };
  for (auto match = MatchFrom(rt, regexp, text, 0); match; match = NextMatch(rt, regexp, match)) {
    if (BoundOf(match, 1) == done) continue;
    add_field(BoundOf(match, 0));
    done = BoundOf(match, 1);
  }
  add_field(TextOf(text).bytes.size());
  if (empty_at_end != 0) Resize(rt, fields, SizeOfArray(rt, fields) - empty_at_end);
  return fields;
}

Value Join(Runtime& rt, Arg separator, Arg array) {
  const Value between = ToString(rt, separator);
  Value joined = NewString(rt, "");
  for (int64_t index = 0, size = static_cast<int64_t>(SizeOfArray(rt, array)); index < size;
       ++index) {
    if (index != 0) joined = Concatenate(rt, joined, between);
    joined = Concatenate(rt, joined, ToString(rt, Fetch(rt, array, index)));
  }
  return joined;
}

}  // namespace gclab::runtime
