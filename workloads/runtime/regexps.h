#pragma once

#include <memory>

#include "workloads/runtime/values.h"

namespace gclab::runtime {

// A compiled pattern. Several threads may use one at once.
class Matcher {
 public:
  virtual ~Matcher() = default;

  // Searches from a byte offset. On success, adds where the match and each group begin and end;
  // both are kUnmatched for a group that took no part.
  static constexpr uint32_t kUnmatched = UINT32_MAX;
  virtual bool Search(std::string_view subject, size_t from,
                      std::vector<uint32_t>& bounds) const = 0;
  // What every match starts with.
  virtual std::string LiteralPrefix() const = 0;
  // The most memory that it will take, which is charged to the heap.
  virtual size_t bytes() const = 0;
};

// Throws RuntimeError for a bad pattern.
using Engine = std::unique_ptr<Matcher> (*)(const std::string& pattern);
std::unique_ptr<Matcher> CompileRe2(const std::string& pattern);
// The pattern stands for itself.
std::unique_ptr<Matcher> CompileLiteral(const std::string& pattern);

// Offsets into the subject as it was. No string is made until one is asked for.
struct Match : Object {
  Field<Pmc> subject;
  Field<Varray<uint32_t>> bounds;
  static constexpr auto kShape = Fields(&Match::subject, &Match::bounds);
};

extern const RegexpType kRegexpType;

Value NewRegexp(Runtime& rt, const std::string& pattern, Engine engine = CompileRe2);
std::string LiteralPrefixOf(Runtime& rt, Arg regexp);

// Null if there is none.
Local<Match> FirstMatch(Runtime& rt, Arg regexp, Arg subject);
Local<Match> NextMatch(Runtime& rt, Arg regexp, const Local<Match>& last);
// Group 0 is the whole match. Undef for a group that took no part, or that the pattern lacks.
Value Capture(Runtime& rt, const Local<Match>& match, size_t group);
Value Prematch(Runtime& rt, const Local<Match>& match);
Value Postmatch(Runtime& rt, const Local<Match>& match);

// In the replacement, $0 to $9 are groups, and $$ is a dollar.
Value Substitute(Runtime& rt, Arg regexp, Arg subject, std::string_view replacement, bool all);
// An array of what lies between the matches. As in Perl, empty fields at the end are dropped.
Value Split(Runtime& rt, Arg regexp, Arg subject);
Value Join(Runtime& rt, Arg separator, Arg array);

}  // namespace gclab::runtime
