// Each test runs a script under the real php, and the same steps on the runtime.

#include <random>

#include "absl/strings/str_cat.h"
#include "workloads/runtime/tests/runtime_test.h"

namespace gclab::runtime::test {
namespace {

using php::Holds;
using php::Place;

std::string Php(const std::string& script) {
  return OutputOf("php -n -d error_reporting=E_ERROR", R"(<?php
    function dump($v, $depth = 0) {
      if (!is_array($v) && !is_object($v)) return $v ?? 'undef';
      $text = is_array($v) ? '[' : '{';
      if ($depth < 4) foreach ($v as $key => $item) $text .= $key . ':' . dump($item, $depth + 1) . ',';
      return $text . ']';
    })" + script);
}

std::string Dump(Runtime& rt, const Place& place, int depth = 0) {
  if (place.holds() != Holds::kArray && place.holds() != Holds::kObject)
    return Shown(rt, place.Get());
  std::string text = place.holds() == Holds::kArray ? "[" : "{";
  place.ForEach([&](const Key& key, const Place& item) {
    if (depth < 4) text += ToUtf8(rt, key.ToValue(rt)) + ":" + Dump(rt, item, depth + 1) + ",";
  });
  return text + "]";
}

TEST(PhpTest, NullKeepsItsKeyAndACopyKeepsAResourceOpen) {
  const std::string expected = Php(R"(
    $a = ['gone' => 1, 'file' => fopen('/dev/zero', 'r')]; $b = $a;
    $a['gone'] = null; $a['file'] = null; echo dump($a), strlen(fread($b['file'], 5));)");
  Everywhere([&](Runtime& rt) {
    const php::Scope v(rt);
    v["a"]["gone"].Set(1);
    v["a"]["file"].SetResource(OpenFile(rt, "/dev/zero", "r"));
    v["b"].Assign(v["a"]);
    v["a"]["gone"].SetNull();
    v["a"]["file"].SetNull();
    rt.m.Collect();
    EXPECT_EQ(absl::StrCat(Dump(rt, v["a"]), Read(rt, v["b"]["file"].Get(), 5).size()), expected);
  });
}

TEST(PhpTest, CopyOnWriteAndReferences) {
  const std::string expected = Php(R"(
    $a = []; $a['x'][] = 1; $a['5'] = 's'; $a[] = 2.5; $b = $a; $b['x'][0] = 9;
    $r = &$a[5]; $c = $a; $r = 'through'; echo dump($a), dump($b), dump($c), "\n";
    unset($r, $c); $d = $a; $d[5] = 'own'; $a['self'] = $a; echo dump($a), dump($d), "\n";
    $o = new stdClass; $p = $o; $p->n = 1; $q = &$p; $q = 3; echo dump($o), dump($p), "\n";)");
  Everywhere([&](Runtime& rt) {
    const php::Scope v(rt);
    v["a"]["x"].Next().Set(1);
    v["a"]["5"].Set("s");
    v["a"].Next().SetDouble(2.5);
    v["b"].Assign(v["a"]);
    EXPECT_EQ(v["a"].holders(), 2U);
    v["b"]["x"][0].Set(9);
    EXPECT_EQ(v["a"].holders(), 1U);
    v["r"].Bind(v["a"][5]);
    v["c"].Assign(v["a"]);
    v["r"].Set("through");
    std::string lines = Dump(rt, v["a"]) + Dump(rt, v["b"]) + Dump(rt, v["c"]) + "\n";
    EXPECT_TRUE(v["a"][5].is_reference());
    v["r"].Unset();
    v["c"].Unset();
    EXPECT_FALSE(v["a"][5].is_reference());
    v["d"].Assign(v["a"]);
    v["d"][5].Set("own");
    v["a"]["self"].Assign(v["a"]);
    lines += Dump(rt, v["a"]) + Dump(rt, v["d"]) + "\n";
    v["o"].SetObject();
    v["p"].Assign(v["o"]);
    v["p"]["n"].Set(1);
    v["q"].Bind(v["p"]);
    v["q"].Set(3);
    EXPECT_EQ(lines + Dump(rt, v["o"]) + Dump(rt, v["p"]) + "\n", expected);
    EXPECT_REFUSED(v["q"][0].Set(1), "expected an array");
  });
}

TEST(PhpTest, RandomProgramsOnNestedArrays) {
  // Names hold tables of rows of numbers. Both sides of a statement are at the same depth.
  struct Statement {
    unsigned kind;
    std::vector<int64_t> target;
    std::vector<int64_t> source;
  };
  std::mt19937 random(2);
  std::vector<Statement> statements(600);
  std::string script = "$v0 = $v1 = $v2 = null;";
  for (Statement& statement : statements) {
    statement.kind = random() % 8;
    std::array<std::string, 2> sides;
    for (size_t level = 0, depth = statement.kind < 3 ? 3 : 1 + random() % 3; level < depth;
         ++level) {
      for (const int side : {0, 1}) {
        const int64_t key =
            (side == 0 ? statement.target : statement.source).emplace_back(random() % 3);
        sides[static_cast<size_t>(side)] +=
            level == 0 ? absl::StrCat("$v", key) : absl::StrCat("[", key, "]");
      }
    }
    const unsigned kind = statement.kind;
    script += kind < 3   ? absl::StrCat(sides[0], " = ", &statement - statements.data())
              : kind < 6 ? sides[0] + " = " + sides[1] + " ?? null"
              : kind < 7 ? "$t = &" + sides[1] + "; " + sides[0] + " = &$t; unset($t)"
                         : "unset(" + sides[0] + ")";
    script += "; echo dump($v0 ?? null), dump($v1 ?? null), dump($v2 ?? null), \"\\n\";\n";
  }
  const std::string expected = Php(script);
  RunUnder({.collector = "compacting", .verify = true, .stress = 101}, Strategy::kVtable,
           [&](Runtime& rt) {
             const php::Scope v(rt);
             const auto place = [&](const std::vector<int64_t>& path) {
               Place found = v[absl::StrCat("v", path[0])];
               for (size_t level = 1; level < path.size(); ++level) found = found[path[level]];
               return found;
             };
             std::string lines;
             for (const Statement& statement : statements) {
               const Place target = place(statement.target);
               if (statement.kind < 3) target.Set(&statement - statements.data());
               if (statement.kind >= 3 && statement.kind < 6)
                 target.Assign(place(statement.source));
               if (statement.kind == 6) target.Bind(place(statement.source));
               if (statement.kind == 7) target.Unset();
               lines += Dump(rt, v["v0"]) + Dump(rt, v["v1"]) + Dump(rt, v["v2"]) + "\n";
             }
             EXPECT_EQ(lines, expected);
           });
}

TEST(PhpTest, CyclesAreCountedAsPhpCountsThem) {
  const std::string expected = Php(R"(
    $a = []; $a[] = &$a; unset($a); echo gc_collect_cycles(), ' ';
    $o = new stdClass; $o->a = []; $o->a[0] = $o; unset($o); echo gc_collect_cycles(), ' ';
    $h = []; for ($i = 0; $i < 1000; $i++) { $h[$i][0] = &$h[$i]; } echo gc_collect_cycles(), ' ';
    unset($h); echo gc_collect_cycles();)");
  RunUnder({.collector = "refcount"}, Strategy::kVtable, [&](Runtime& rt) {
    const php::Scope v(rt);
    std::string counts;
    const auto collect = [&] {
      counts += (counts.empty() ? "" : " ") + std::to_string(php::CollectCycles(rt));
    };
    v["a"][0].Bind(v["a"]);
    v["a"].Unset();
    collect();
    v["o"].SetObject();
    v["o"]["a"][0].Assign(v["o"]);
    v["o"].Unset();
    collect();
    for (int64_t index = 0; index < 1000; ++index) v["h"][index][0].Bind(v["h"][index]);
    collect();
    v["h"].Unset();
    collect();
    EXPECT_EQ(counts, "1 2 0 1000");
    // Since version 7, PHP does not count an array that an object holds.
    EXPECT_THAT(expected, testing::MatchesRegex("1 [12] 0 1000"));
  });
}

}  // namespace
}  // namespace gclab::runtime::test
