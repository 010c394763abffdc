// Each test runs a script under the real perl, and the same steps on the runtime.

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "workloads/runtime/tests/runtime_test.h"

namespace gclab::runtime::test {
namespace {

std::string Perl(const std::string& script) {
  return OutputOf("perl",
                  "use utf8; binmode STDOUT, ':utf8'; use Scalar::Util 'weaken';\n"
                  "sub show { print map({ ($_ // 'undef') . ';' } @_), \"\\n\" }\n" +
                      script);
}

std::string Line(Runtime& rt, std::initializer_list<Arg> scalars) {
  std::string line;
  for (const Arg scalar : scalars) line += Shown(rt, scalar) + ";";
  return line + "\n";
}

std::string ArrayLine(Runtime& rt, Arg array) {
  std::string line;
  for (int64_t index = 0; index < static_cast<int64_t>(SizeOfArray(rt, array)); ++index)
    line += Shown(rt, Fetch(rt, array, index)) + ";";
  return line + "\n";
}

TEST(PerlTest, ScalarConversions) {
  const std::vector<std::string> texts = {"42",
                                          "-17abc",
                                          " 3.50 ",
                                          "+5",
                                          "",
                                          "0",
                                          "0.0",
                                          "00",
                                          "1e3",
                                          "1e",
                                          "1e+",
                                          "2E-2x",
                                          ".5",
                                          "5.",
                                          ".",
                                          "-",
                                          "0x1A",
                                          "1_000",
                                          "inf",
                                          "-Infinity",
                                          "nan",
                                          "0 but true",
                                          "1e400",
                                          "0.1234567890123456789",
                                          "1e15",
                                          "1e-7",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "18446744073709551615",
                                          "az",
                                          "Az",
                                          "zz",
                                          "a9",
                                          "Zz99",
                                          "a-b",
                                          "é1"};
  std::string script;
  for (const std::string& text : texts) {
    script += "{ my ($s, $t, $u) = ('" + text +
              "') x 3; $t++; show($s + 0, $s ? 1 : 0, length $s, $s * 0.5); show($t) if $u !~ "
              "/\\d{19}/ }\n";
  }
  const std::string expected = Perl(script);
  Everywhere([&](Runtime& rt) {
    std::string lines;
    for (const std::string& text : texts) {
      const Value string = NewString(rt, text);
      const Value next = NewScalar(rt, string);
      Update(rt, next, Op::kIncrement);
      lines += Line(rt, {Operate(rt, Op::kAdd, string, NewInteger(rt, 0)),
                         NewInteger(rt, ToBoolean(rt, string)),
                         NewInteger(rt, static_cast<int64_t>(TextOf(string).length)),
                         NewDouble(rt, ToDouble(rt, string) * 0.5)});
      if (text.size() < 19) lines += Line(rt, {next});
    }
    EXPECT_EQ(lines, expected);
  });
}

TEST(PerlTest, EveryBinaryOperatorWithItsResultAsItsOperand) {
  const std::vector<std::string> operands = {"7", "-7", "2", "2.5", "12", "65"};
  std::string script;
  const auto for_each_case = [&](auto visit) {
    for (int op = 0; op <= static_cast<int>(Op::kRepeat); ++op) {
      for (const std::string& left : operands) {
        for (const std::string& right : operands) visit(static_cast<Op>(op), left, right);
      }
    }
  };
  for_each_case([&](Op op, const std::string& left, const std::string& right) {
    absl::StrAppend(&script, "$a = ", left, "; $b = ", right, "; $a = $a ", SymbolOf(op),
                    " $b; $b = $b ", SymbolOf(op), " $b; show(",
                    op == Op::kRepeat ? "$a, $b" : "$a || 0, $b || 0", ");\n");
  });
  const std::string expected = Perl(script + "show(~5, !5 || 0, !0);");
  Everywhere(
      [&](Runtime& rt) {
        std::string lines;
        for_each_case([&](Op op, const std::string& left, const std::string& right) {
          const Value a = NewScalar(rt, NewNumber(rt, ParseNumber(rt, left)));
          const Value b = NewScalar(rt, NewNumber(rt, ParseNumber(rt, right)));
          Update(rt, a, op, b);
          Update(rt, b, op, b);
          lines += Line(rt, {a, b});
        });
        const Value five = NewInteger(rt, 5);
        EXPECT_EQ(lines + Line(rt, {Operate(rt, Op::kComplement, five), Operate(rt, Op::kNot, five),
                                    Operate(rt, Op::kNot, NewInteger(rt, 0))}),
                  expected);
      },
      97);
}

TEST(PerlTest, IntegersOverflowIntoBigOnes) {
  const std::string expected = Perl(
      "use bigint; my $f = 1; $f *= $_ for 1..30; show($f, $f % 1000003, $f / 2**26, -$f % 11, "
      "9223372036854775807 + 1, $f - $f, $f << 3);"
      "require Math::BigFloat; no bigint; show(scalar Math::BigFloat->new(1)->bdiv(3, 70));");
  Everywhere([&](Runtime& rt) {
    const auto with = [&](Op op, Arg left, int64_t right) {
      return Operate(rt, op, left, NewInteger(rt, right));
    };
    const Value product = NewScalar(rt, NewInteger(rt, 1));
    for (int64_t factor = 1; factor <= 30; ++factor)
      Update(rt, product, Op::kMultiply, NewInteger(rt, factor));
    const Value zero = Operate(rt, Op::kSubtract, product, product);
    EXPECT_EQ(
        Line(rt, {product, with(Op::kModulo, product, 1000003), with(Op::kDivide, product, 1 << 26),
                  with(Op::kModulo, with(Op::kMultiply, product, -1), 11),
                  with(Op::kAdd, NewInteger(rt, INT64_MAX), 1), zero,
                  with(Op::kShiftLeft, product, 3)}) +
            Line(rt, {with(Op::kDivide, NewBigFloat(rt, "1"), 3)}),
        expected);
    EXPECT_FALSE(zero->has_body());
  });
}

TEST(PerlTest, ArgumentsAreAliasesAndResultsAreCopies) {
  static const Function kSwap("test.swap", [](Call& call) {
    const Value first = Fetch(call.rt, call[0]);
    Assign(call.rt, call[0], call[1]);
    Assign(call.rt, call[1], first);
    call.Return(call[0]);
    call.Return(NewInteger(call.rt, call.context == Context::kList));
  });
  const std::string expected = Perl(R"(
    sub swap { my $t = $_[0]; $_[0] = $_[1]; $_[1] = $t; ($_[0], wantarray ? 1 : 0) }
    my ($x, @a, %h) = (1, 'p', 'q');
    my @r = swap($x, $a[1]); $x .= '!'; show($x, $a[1], @r);
    show(scalar swap($h{k}, $a[0]), $h{k}, $a[0]);
    my $r = \$x; my $s = $r; $$s = 5; my $y = $x; $y++; show($x, $y, $r == $s);
    show(eval { swap(1, $x); 1 });)");
  Everywhere([&](Runtime& rt) {
    const Value swap = NewCode(rt, kSwap);
    const Value x = NewScalar(rt, NewInteger(rt, 1));
    const Value a = NewArray(rt, {NewString(rt, "p"), NewString(rt, "q")});
    const Value h = NewHash(rt);
    rt.PushMark();
    rt.Push(x);
    rt.Push(ElementOf(rt, a, 1));
    ASSERT_EQ(Invoke(rt, swap, Context::kList), 2U);
    const Value last = rt.Pop();
    const Value first = rt.Pop();
    Update(rt, x, Op::kConcatenate, NewString(rt, "!"));
    std::string lines = Line(rt, {x, Fetch(rt, a, 1), first, last});
    lines += Line(rt, {CallScalar(rt, swap, {ElementOf(rt, h, "k"), ElementOf(rt, a, 0)}),
                       Fetch(rt, h, "k"), Fetch(rt, a, 0)});
    const Value r = NewScalar(rt, NewReference(rt, x));
    const Value s = NewScalar(rt, r);
    Assign(rt, Dereference(rt, s, Kind::kScalar), NewInteger(rt, 5));
    const Value y = NewScalar(rt, x);
    Update(rt, y, Op::kIncrement);
    lines += Line(rt, {x, y, Operate(rt, Op::kEqual, r, s)});
    EXPECT_REFUSED(CallScalar(rt, swap, {NewInteger(rt, 1), x}), "read-only");
    EXPECT_EQ(lines + "\n", expected);
  });
}

TEST(PerlTest, RandomSplicesAndCopies) {
  struct Change {
    int kind;
    int64_t offset;
    int64_t length;
    size_t added;
  };
  std::mt19937 random(1);
  std::vector<Change> changes;
  std::string script = "my (@a, @copy); my $n = 0;\n";
  for (int turn = 0; turn < 400; ++turn) {
    const Change change = {static_cast<int>(random() % 10), static_cast<int64_t>(random() % 14) - 5,
                           static_cast<int64_t>(random() % 7) - 2, random() % 5};
    changes.push_back(change);
    const std::string splice = absl::StrCat("show(splice(@a, ", change.offset, ", ", change.length,
                                            ", map { ++$n } 1..", change.added, "))");
    const std::array<std::string, 10> statements = {splice,
                                                    splice,
                                                    splice,
                                                    "push @a, ++$n",
                                                    "unshift @a, ++$n",
                                                    "show(scalar shift @a)",
                                                    "show(scalar pop @a)",
                                                    absl::StrCat("$a[", change.offset, "] += 100"),
                                                    "@copy = @a",
                                                    absl::StrCat("$#a = ", change.added, " + 3")};
    absl::StrAppend(&script, "{ my $m = $n; eval { ", statements[static_cast<size_t>(change.kind)],
                    "; 1 } or print \"error\\n\" and $n = $m; show(@a[0..$#a]); show(@copy); }\n");
  }
  const std::string expected = Perl(script);
  Everywhere(
      [&](Runtime& rt) {
        std::string lines;
        int64_t serial = 0;
        const Value a = NewArray(rt);
        Value copy = NewArray(rt);
        for (const Change& change : changes) {
          try {
            const std::array<Value, 4> fresh = {
                NewInteger(rt, serial + 1), NewInteger(rt, serial + 2), NewInteger(rt, serial + 3),
                NewInteger(rt, serial + 4)};
            const std::vector<Arg> added(fresh.begin(),
                                         fresh.begin() + static_cast<ptrdiff_t>(change.added));
            if (change.kind <= 2)
              lines += ArrayLine(rt, Splice(rt, a, change.offset, change.length, added));
            if (change.kind == 3) Push(rt, a, fresh[0]);
            if (change.kind == 4) Unshift(rt, a, fresh[0]);
            if (change.kind == 5) lines += Line(rt, {Shift(rt, a)});
            if (change.kind == 6) lines += Line(rt, {Pop(rt, a)});
            if (change.kind == 7) Update(rt, a, change.offset, Op::kAdd, NewInteger(rt, 100));
            if (change.kind == 8) copy = CopyArray(rt, a);
            if (change.kind == 9) Resize(rt, a, change.added + 4);
            serial += change.kind <= 2   ? static_cast<int64_t>(change.added)
                      : change.kind <= 4 ? 1
                                         : 0;
          } catch (const RuntimeError&) {
            lines += "error\n";
          }
          lines += ArrayLine(rt, a) + ArrayLine(rt, copy);
        }
        EXPECT_EQ(lines, expected);
      },
      211);
}

TEST(PerlTest, WeakReferencesAndTheMomentOfDestruction) {
  static std::string lines;
  static const Function kDestroy("test.destroy", [](Call& call) {
    lines += Line(call.rt,
                  {NewString(call.rt, "destroy"), Dereference(call.rt, call[0], Kind::kScalar)});
  });
  static const Function kIdentity("test.identity", [](Call& call) { call.Return(call[0]); });
  const std::string expected = Perl(R"(
    sub DESTROY { show('destroy', ${$_[0]}) }
    sub make { bless \(my $name = shift) }
    my $x = make('a'); my $weak = $x; weaken $weak; my $strong = $weak;
    undef $x; show(defined $weak ? 1 : 0);
    undef $strong; show(defined $weak ? 1 : 0);
    my %h = (k => make('b')); show('stored'); delete $h{k}; show('deleted');
    my @a = (make('c'), 1); $a[0] = 2; show('overwritten');
    show(defined make('d') ? 'mortal' : ''); show('flushed');
    my $parent = {}; $parent->{child} = {guard => make('e'), parent => $parent}; weaken $parent->{child}{parent};
    show('linked'); undef $parent; show('end');)");
  for (const Strategy strategy : kStrategies) {
    RunUnder({.collector = "refcount"}, strategy, [&](Runtime& rt) {
      lines.clear();
      const Value package = NewPackage(rt, "main");
      Define(rt, package, "DESTROY", NewCode(rt, kDestroy));
      const auto make = [&](const char* name) {
        return Bless(rt, NewScalar(rt, NewString(rt, name)), package);
      };
      const auto say = [&](const std::string& text) { lines += text + ";\n"; };
      const Value x = NewScalar(rt, make("a"));
      const Value weak = NewScalar(rt, x);
      Weaken(rt, weak);
      const Value strong = NewScalar(rt, weak);
      for (const Arg dropped : {Arg(x), Arg(strong)}) {
        Assign(rt, dropped, nullptr);
        say(Defined(rt, weak) ? "1" : "0");
      }
      const Value h = NewHash(rt);
      Store(rt, h, "k", make("b"));
      say("stored");
      Delete(rt, h, "k");
      say("deleted");
      const Value a = NewArray(rt, {make("c")});
      Store(rt, a, 0, NewInteger(rt, 2));
      say("overwritten");
      rt.PushMark();
      rt.Push(make("d"));
      Invoke(rt, NewCode(rt, kIdentity), Context::kScalar);
      rt.Pop();
      {
        const FlushScope inner(rt);
        rt.Flush();
      }
      say("mortal");
      rt.Flush();
      say("flushed");
      const Value parent = NewScalar(rt, NewReference(rt, NewHash(rt)));
      {
        const Value child = NewHash(rt);
        Store(rt, Dereference(rt, parent, Kind::kHash), "child", NewReference(rt, child));
        Store(rt, child, "guard", make("e"));
        Store(rt, child, "parent", parent);
        Weaken(rt, ElementOf(rt, child, "parent"));
      }
      say("linked");
      Assign(rt, parent, nullptr);
      say("end");
      EXPECT_EQ(lines, expected);
    });
  }
}

TEST(PerlTest, RegexpsAndFormats) {
  const std::string expected = Perl(R"(
    my $s = 'né à 東京 42'; $s =~ /(東)(x)?(.)/; $s = 'changed'; show($`, $&, $', $1, $2, $3);
    show(split /,/, ',a,,b,,'); show(split //, 'añb'); show(split /\s*/, 'a b  c');
    show('a1b22' =~ s/(\d+)/<$1\$>/gr, 'a1b22' =~ s/\d/-/r, 'ab' =~ s/x*/-/gr);
    show(sprintf('%5s|%-4d|%03x|%.2f|%g|100%%', 'ab', '12abc', 255, 2.345, 1e20), join('é', 1, 'Ж', 2.5));)");
  Everywhere([&](Runtime& rt) {
    const auto text = [&](const char* utf8) { return NewString(rt, utf8); };
    const Value subject = NewScalar(rt, Recode(rt, text("né à 東京 42"), kWidth2));
    const auto match = FirstMatch(rt, NewRegexp(rt, "(東)(x)?(.)"), subject);
    Assign(rt, subject, text("changed"));
    std::string lines =
        Line(rt, {Prematch(rt, match), Capture(rt, match, 0), Postmatch(rt, match),
                  Capture(rt, match, 1), Capture(rt, match, 2), Capture(rt, match, 3)});
    lines += ArrayLine(rt, Split(rt, NewRegexp(rt, ",", CompileLiteral), text(",a,,b,,")));
    lines += ArrayLine(rt, Split(rt, NewRegexp(rt, ""), text("añb")));
    lines += ArrayLine(rt, Split(rt, NewRegexp(rt, "\\s*"), text("a b  c")));
    lines += Line(rt, {Substitute(rt, NewRegexp(rt, "(\\d+)"), text("a1b22"), "<$1$$>", true),
                       Substitute(rt, NewRegexp(rt, "\\d"), text("a1b22"), "-", false),
                       Substitute(rt, NewRegexp(rt, "x*"), text("ab"), "-", true)});
    const std::array<Value, 5> values = {text("ab"), text("12abc"), NewInteger(rt, 255),
                                         NewDouble(rt, 2.345), NewDouble(rt, 1e20)};
    lines += Line(rt, {NewString(rt, Format(rt, "%5s|%-4d|%03x|%.2f|%g|100%%",
                                            std::vector<Arg>(values.begin(), values.end()))),
                       Join(rt, text("é"),
                            NewArray(rt, {NewInteger(rt, 1), text("Ж"), NewDouble(rt, 2.5)}))});
    EXPECT_EQ(lines, expected);
    EXPECT_EQ(LiteralPrefixOf(rt, NewRegexp(rt, "caf(é|è)+s")), "caf");
  });
}

}  // namespace
}  // namespace gclab::runtime::test
