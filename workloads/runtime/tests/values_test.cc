#include <boost/crc.hpp>
#include <map>
#include <random>

#include "workloads/runtime/tests/runtime_test.h"

namespace gclab::runtime::test {
namespace {

TEST(ValuesTest, AStringIsUpgradedInPlaceAndSmallNumbersHaveNoBody) {
  Everywhere([](Runtime& rt) {
    const Value string = NewString(rt, "42");
    EXPECT_EQ(RepresentationsOf(rt, string), unsigned{kAsString});
    const size_t before = SizeOf(string->body());
    EXPECT_EQ(ToInteger(rt, string), 42);
    EXPECT_EQ(RepresentationsOf(rt, string), unsigned{kAsString | kAsInteger});
    EXPECT_GT(SizeOf(string->body()), before);
    EXPECT_EQ(ToUtf8(rt, Operate(rt, Op::kConcatenate, string, string)), "4242");
    EXPECT_FALSE(NewInteger(rt, INT64_MIN)->has_body() || NewDouble(rt, 0.5)->has_body());
    const Value variable = NewScalar(rt, string);
    Update(rt, variable, Op::kIncrement);
    EXPECT_EQ(variable->sync_data(), 0U);
  });
}

TEST(ValuesTest, StrategiesDifferInWhatTheyAllocateAndNotInWhatAProgramSees) {
  for (const Strategy strategy : kStrategies) {
    RunUnder({.collector = "none"}, strategy, [&](Runtime& rt) {
      const Value one = NewInteger(rt, 1);
      const Value count = NewScalar(rt, one);
      const Value text = NewScalar(rt, NewString(rt, ""));
      const auto bytes_for = [&](Arg variable, Op op, Arg operand) {
        const uint64_t before = rt.m.allocated_bytes();
        for (int turn = 0; turn < 1000; ++turn) Update(rt, variable, op, operand);
        return (rt.m.allocated_bytes() - before) / 1000;
      };
      EXPECT_EQ(bytes_for(count, Op::kAdd, one),
                strategy == Strategy::kImmutable ? sizeof(Pmc) : 0);
      // So appending is linear.
      EXPECT_EQ(bytes_for(text, Op::kConcatenate, NewString(rt, "x")) / sizeof(Pmc),
                strategy == Strategy::kInPlace ? 0U : 1U);
      const Value earlier = Fetch(rt, text);
      const Value branch = Operate(rt, Op::kConcatenate, text, NewString(rt, "y"));
      Update(rt, text, Op::kConcatenate, NewString(rt, "z"));
      EXPECT_EQ(TextOf(earlier).length, 1000U);
      EXPECT_EQ(CharacterAt(branch, 1000), U'y');
      EXPECT_EQ(CharacterAt(Fetch(rt, text), 1000), U'z');
      EXPECT_EQ(ToInteger(rt, one), 1);
    });
  }
}

TEST(ValuesTest, StringsReadTheSameInEveryEncoding) {
  const std::u32string characters = U"aé東\U0001d54az";
  Everywhere([&](Runtime& rt) {
    const Value string = NewString(rt, "aé東\U0001d54az");
    const Value hash = NewHash(rt);
    Store(rt, hash, Key(rt, string), string);
    for (const Encoding* encoding : {&kWidth4, &kUtf8}) {
      EXPECT_EQ(Recode(rt, string, *encoding).get(), string.get());
      EXPECT_EQ(TextOf(string).bytes.size(), encoding == &kUtf8 ? 11U : 20U);
      EXPECT_EQ(TextOf(string).widest, U'\U0001d54a');
      for (const size_t index : {4, 0, 3, 2, 1, 2})
        EXPECT_EQ(CharacterAt(string, index), characters[index]);
      EXPECT_EQ(ByteIndex(string, 3), encoding == &kUtf8 ? 6U : 12U);
      EXPECT_EQ(ReadBlock(string, 1, 4, kWidth1, [](char32_t) { return U'?'; }), "\xe9??z");
      EXPECT_EQ(ToUtf8(rt, Substring(rt, string, 1, 2)), "é東");
      EXPECT_TRUE(Exists(rt, hash, Key(rt, string)));
    }
    const Value narrow = NewString(rt, "\xe9", kWidth1);
    EXPECT_EQ(ToUtf8(rt, Concatenate(rt, narrow, string)), "éaé東\U0001d54az");
    EXPECT_TRUE(ToBoolean(rt, Operate(rt, Op::kStringEqual, narrow, NewString(rt, "é"))));
    EXPECT_REFUSED(Recode(rt, string, kWidth2), "U+1D54A does not fit");
  });
}

TEST(ValuesTest, HashesMatchAMapAndKeepTheirOrder) {
  Everywhere(
      [](Runtime& rt) {
        std::mt19937 random(3);
        std::map<std::string, int64_t> born;
        const Value hash = NewHash(rt);
        for (int64_t turn = 0; turn < 3000; ++turn) {
          const std::string key = "k" + std::to_string(random() % (turn < 1000 ? 6 : 300));
          ASSERT_EQ(Exists(rt, hash, key), born.contains(key));
          if (random() % 3 == 0) {
            Delete(rt, hash, key);
            born.erase(key);
          } else {
            Store(rt, hash, key, NewInteger(rt, born.emplace(key, turn).first->second));
          }
        }
        int64_t last = -1;
        for (Value key = FirstKey(rt, hash); key; key = NextKey(rt, hash, Key(rt, key))) {
          EXPECT_LT(std::exchange(last, ToInteger(rt, Fetch(rt, hash, Key(rt, key)))),
                    born.at(ToUtf8(rt, key)));
          born.erase(ToUtf8(rt, key));
          Delete(rt, hash, Key(rt, key));
        }
        EXPECT_TRUE(born.empty());
        Store(rt, hash, "undefined", nullptr);
        EXPECT_TRUE(Exists(rt, hash, "undefined") && !Fetch(rt, hash, "undefined"));
        Clear(rt, hash);
        EXPECT_FALSE(FirstKey(rt, hash));
      },
      499);
}

const Function kGetCaptured("test.get", [](Call& call) { call.Return(call.Captured(0)); });
const Function kSetCaptured("test.set", [](Call& call) {
  Assign(call.rt, call.Captured(0), call[call.size() - 1]);
});

TEST(ValuesTest, ATiedVariableKeepsAnOverloadedValue) {
  static const Function kMinus("test.minus", [](Call& call) {
    call.Return(NewString(call.rt, ToBoolean(call.rt, call[2]) ? "swapped" : "plain"));
  });
  Everywhere([](Runtime& rt) {
    const Value cell = NewScalar(rt);
    const Value tier = NewPackage(rt, "Tier");
    Define(rt, tier, "FETCH", NewCode(rt, kGetCaptured, {cell}));
    Define(rt, tier, "STORE", NewCode(rt, kSetCaptured, {cell}));
    const Value odd = NewPackage(rt, "Odd");
    Define(rt, odd, "(-", NewCode(rt, kMinus));
    Define(rt, odd, "(\"\"", NewCode(rt, kGetCaptured, {NewString(rt, "12 monkeys")}));
    const Value tied = NewScalar(rt);
    Tie(rt, tied, Bless(rt, NewHash(rt), tier));
    Assign(rt, tied, Bless(rt, NewArray(rt), odd));
    EXPECT_EQ(PackageName(rt, PackageOf(rt, cell)), "Odd");
    EXPECT_EQ(ToUtf8(rt, Operate(rt, Op::kSubtract, NewInteger(rt, 1), tied)), "swapped");
    EXPECT_EQ(ToInteger(rt, Operate(rt, Op::kAdd, tied, tied)), 24);
    Update(rt, tied, Op::kSubtract, tied);
    EXPECT_EQ(ToUtf8(rt, cell), "plain");
    for (const Value& container : {NewArray(rt), NewHash(rt)}) {
      Tie(rt, container, Bless(rt, NewHash(rt), tier));
      Assign(rt,
             KindOf(container) == Kind::kArray ? ElementOf(rt, container, 3)
                                               : ElementOf(rt, container, "k"),
             NewReference(rt, container));
      EXPECT_EQ(Dereference(rt, cell, KindOf(container)).get(), container.get());
    }
  });
}

TEST(ValuesTest, CodeIsWrappedAndInheritanceIsReplaced) {
  static const Function kDouble("test.double", [](Call& call) {
    call.Return(
        Operate(call.rt, Op::kRepeat, CallScalar(call.rt, call[0]), NewInteger(call.rt, 2)));
  });
  Everywhere([](Runtime& rt) {
    const Value inner = NewCode(rt, kGetCaptured, {NewString(rt, "ab")});
    const Value wrapped = Wrap(rt, inner, NewCode(rt, kDouble));
    EXPECT_STREQ(FunctionOf(CapturedBy(wrapped, 0)).name, "test.get");
    const Value base = NewPackage(rt, "Base");
    const Value derived = NewPackage(rt, "Derived");
    Define(rt, base, "name", inner);
    Push(rt, ParentsOf(rt, derived), NewReference(rt, base));
    const Value object = Bless(rt, NewHash(rt), derived);
    EXPECT_EQ(ToUtf8(rt, CallMethod(rt, object, "name")), "ab");
    EXPECT_REFUSED(CallMethod(rt, object, "nope"), "package Derived has no method 'nope'");
    Push(rt, ParentsOf(rt, base), NewReference(rt, derived));
    EXPECT_REFUSED(CallMethod(rt, object, "nope"), "recursive inheritance");
    SetInheritance(rt, derived, NewCode(rt, kGetCaptured, {NewReference(rt, wrapped)}));
    EXPECT_EQ(ToUtf8(rt, CallMethod(rt, object, "nope")), "abab");
  });
}

TEST(ValuesTest, HandlesAndAScalarTiedToAFile) {
  Everywhere([](Runtime& rt) {
    const Value out = OpenFile(rt, TemporaryFile(), "w");
    Print(rt, out, {NewString(rt, "é"), NewInteger(rt, 1), NewString(rt, "\n")});
    Printf(rt, out, "%03d", {NewInteger(rt, 7)});
    Close(rt, out);
    EXPECT_REFUSED(Write(rt, out, "x"), "closed handle");
    const Value in = OpenFile(rt, TemporaryFile(), "r");
    EXPECT_EQ(Shown(rt, GetCharacter(rt, in)), "é");
    EXPECT_EQ(Shown(rt, ReadLine(rt, in)), "1\n");
    EXPECT_EQ(Read(rt, in, 9), "007");
    EXPECT_FALSE(ReadLine(rt, in));
    Update(rt, NewFileScalar(rt, TemporaryFile()), Op::kConcatenate, NewString(rt, "!"));
    EXPECT_EQ(ToUtf8(rt, NewFileScalar(rt, TemporaryFile())), "é1\n007!");
    std::filesystem::remove(TemporaryFile());
    EXPECT_REFUSED(OpenFile(rt, TemporaryFile(), "r"), "No such file");
  });
}

TEST(ValuesTest, ForeignMemoryStartsCollectionsThatRunItsDestructors) {
  static int destroyed = 0;
  static constexpr ForeignClass kClass = {
      [](void* object, std::string_view method, Call& call) {
        call.Return(NewString(call.rt, *static_cast<std::string*>(object) + std::string(method)));
      },
      [](void* object) {
        delete static_cast<std::string*>(object);
        ++destroyed;
      }};
  RunUnder(
      {.collector = "mark-sweep", .budget_bytes = 8 * kMiB}, Strategy::kVtable, [](Runtime& rt) {
        for (int made = 0; made < 100; ++made) {
          EXPECT_EQ(ToUtf8(rt, CallMethod(rt, NewProxy(rt, kClass, new std::string("to "), kMiB),
                                          "call")),
                    "to call");
        }
        EXPECT_GT(destroyed, 90);
      });
  EXPECT_EQ(destroyed, 100);
}

TEST(ValuesTest, AnExtensionWorksThroughCookies) {
  Everywhere([](Runtime& rt) {
    const Value extension = NewExtension(rt, [](gclab_call* call) {
      gclab_cookie array = gclab_new_array(call);
      gclab_assign(call, gclab_array_element(call, array, 2),
                   gclab_invoke(call, gclab_argument(call, 1), nullptr, 0));
      std::array<char, 4> text{};
      const size_t length =
          gclab_to_utf8(call, gclab_array_element(call, array, -1), text.data(), text.size());
      gclab_assign(call, gclab_argument(call, 0), gclab_new_string(call, text.data(), 3));
      return gclab_new_integer(call,
                               static_cast<int64_t>(10 * length + gclab_array_size(call, array)));
    });
    const Value out = NewScalar(rt);
    EXPECT_EQ(ToInteger(rt, CallScalar(rt, extension,
                                       {out, NewReference(rt, NewCode(rt, kGetCaptured,
                                                                      {NewString(rt, "hello")}))})),
              53);
    EXPECT_EQ(ToUtf8(rt, out), "hel");
    EXPECT_REFUSED(CallScalar(rt, extension, {out, out}), "expected a reference");
  });
}

TEST(ValuesTest, AnExtensionKeepsACookieBetweenCalls) {
  static gclab_cookie kept = nullptr;
  Everywhere([](Runtime& rt) {
    const Value remember = NewExtension(rt, [](gclab_call* call) -> gclab_cookie {
      kept = gclab_new_hash(call);
      gclab_keep(call, kept);
      const auto whole = static_cast<double>(gclab_to_integer(call, gclab_argument(call, 0)));
      gclab_assign(call, gclab_hash_element(call, kept, "half"), gclab_new_double(call, whole / 2));
      return nullptr;
    });
    const Value recall = NewExtension(rt, [](gclab_call* call) {
      const double half = gclab_to_double(call, gclab_hash_element(call, kept, "half"));
      gclab_drop(call, kept);
      return gclab_new_double(call, half);
    });
    CallScalar(rt, remember, {NewInteger(rt, 7)});
    rt.m.Collect();
    EXPECT_EQ(ToDouble(rt, CallScalar(rt, recall)), 3.5);
  });
}

TEST(ValuesTest, AnExtensionsFirstErrorIsThrownWhenItReturns) {
  Everywhere([](Runtime& rt) {
    const Value extension = NewExtension(rt, [](gclab_call* call) {
      EXPECT_FALSE(gclab_failed(call));
      gclab_raise(call, "the first");
      gclab_raise(call, "the second");
      EXPECT_TRUE(gclab_failed(call));
      EXPECT_EQ(gclab_new_integer(call, 1), nullptr);
      return gclab_cookie{};
    });
    EXPECT_REFUSED(CallScalar(rt, extension), "the first");
  });
}

TEST(ValuesTest, LookupIgnoresWhatAPackageInherits) {
  Everywhere([](Runtime& rt) {
    const Value base = NewPackage(rt, "Base");
    const Value derived = NewPackage(rt, "Derived");
    Push(rt, ParentsOf(rt, derived), NewReference(rt, base));
    Define(rt, base, "VERSION", NewScalar(rt, NewInteger(rt, 3)));
    EXPECT_EQ(ToInteger(rt, Lookup(rt, base, "VERSION")), 3);
    EXPECT_FALSE(Lookup(rt, derived, "VERSION"));
  });
}

extern const ValueType kPointType;
constinit const ValueType kPointType = {
    .type = {{"Point"},
             IdFor(Kind::kValue, 256),
             [](Runtime&, Pmc* self, Writer& out) { out.Word(self->value()); },
             [](Runtime& rt, Pmc* blank, Reader& in) {
               rt.m.Become(blank, kPointType.type.pmc, in.Word());
             }},
    .number = [](Runtime&, Pmc* self) { return Number(static_cast<int64_t>(self->value())); }};

Value TangledGraph(Runtime& rt) {
  AddType(kPointType.type);
  const Value package = NewPackage(rt, "Tangle");
  Define(rt, package, "name", NewCode(rt, kGetCaptured, {NewScalar(rt, NewString(rt, "東京"))}));
  const Value hash = NewHash(rt);
  const Value packed = NewPackedArray(rt);
  Store(rt, packed, 2, NewInteger(rt, -5));
  const Value shared = NewReference(rt, packed);
  Store(
      rt, hash, "list",
      NewReference(
          rt, NewArray(rt, {shared, shared, nullptr, NewDouble(rt, 0.25), NewBigFloat(rt, "1.5e40"),
                            NewNumber(rt, ParseNumber(rt, "-123456789012345678901234567890")),
                            MakeValue(rt, kPointType, 9), NewReference(rt, NewRegexp(rt, "b+"))})));
  Value object = Bless(rt, hash, package);
  for (const char* key : {"self", "weak"}) Store(rt, hash, key, object);
  Weaken(rt, ElementOf(rt, hash, "weak"));
  return object;
}

TEST(ValuesTest, AGraphComesBackWithItsSharingAndCycles) {
  Everywhere([](Runtime& rt) {
    const std::string bytes = Serialise(rt, TangledGraph(rt));
    const Value copy = Deserialise(rt, bytes);
    EXPECT_EQ(Serialise(rt, copy), bytes);
    const Value hash = Dereference(rt, copy, Kind::kHash);
    for (const char* key : {"self", "weak"}) EXPECT_EQ(Fetch(rt, hash, key).get(), copy.get());
    EXPECT_EQ(ToUtf8(rt, CallMethod(rt, copy, "name")), "東京");
    const Value list = Dereference(rt, Fetch(rt, hash, "list"), Kind::kArray);
    Update(rt, Dereference(rt, Shift(rt, list), Kind::kArray), 2, Op::kDecrement);
    EXPECT_EQ(
        ToUtf8(rt, Join(rt, NewString(rt, ","), Dereference(rt, Shift(rt, list), Kind::kArray))),
        "0,0,-6");
    EXPECT_EQ(LiteralPrefixOf(rt, Dereference(rt, Pop(rt, list), Kind::kRegexp)), "b");
    EXPECT_EQ(ToInteger(rt, Pop(rt, list)), 9);
    EXPECT_EQ(ToUtf8(rt, Join(rt, NewString(rt, ","), list)),
              ",0.25,15000000000000000000000000000000000000000,-123456789012345678901234567890");
  });
}

TEST(ValuesTest, DamagedBytesAreRefusedEvenWithTheRightChecksum) {
  RunUnder(
      {.collector = "compacting", .verify = true, .stress = 5000}, Strategy::kVtable,
      [](Runtime& rt) {
        const std::string bytes = Serialise(rt, TangledGraph(rt));
        for (size_t length = 0; length < bytes.size(); ++length)
          EXPECT_REFUSED(Deserialise(rt, bytes.substr(0, length)), "damaged");
        size_t first = 4;
        while ((bytes[first++] & 0x80) != 0) {
        }
        std::mt19937 random(4);
        int refused = 0;
        for (int turn = 0; turn < 3000; ++turn) {
          std::string rest = bytes.substr(first);
          rest[random() % rest.size()] = static_cast<char>(random() % (turn % 2 == 0 ? 256 : 24));
          boost::crc_32_type crc;
          crc.process_bytes(rest.data(), rest.size());
          std::string forged = bytes.substr(0, 4);
          for (int shift = 0; shift < 35; shift += 7)
            forged += static_cast<char>((crc.checksum() >> shift & 0x7f) | (shift < 28 ? 0x80 : 0));
          try {
            Serialise(rt, Deserialise(rt, forged + rest));
          } catch (const RuntimeError&) {
            ++refused;
          }
        }
        EXPECT_THAT(refused, testing::AllOf(testing::Gt(1000), testing::Lt(3000)));
      });
}

TEST(ValuesTest, AWrongOperationIsAClearErrorAndChangesNothing) {
  Everywhere([](Runtime& rt) {
    const Value variable = NewScalar(rt, NewInteger(rt, 6));
    const Value array = NewArray(rt, {variable});
    const Value packed = NewPackedArray(rt);
    EXPECT_REFUSED(Update(rt, variable, Op::kDivide, NewString(rt, "none")), "division by zero");
    EXPECT_REFUSED(Update(rt, array, 0, Op::kModulo, NewDouble(rt, 0.5)), "modulus zero");
    EXPECT_REFUSED(Assign(rt, variable, array), "expected a scalar, but found ARRAY");
    EXPECT_REFUSED(Dereference(rt, NewReference(rt, array), Kind::kHash),
                   "expected hash, but found ARRAY");
    EXPECT_REFUSED(Fetch(rt, array, "key"), "expected hash");
    EXPECT_REFUSED(Push(rt, nullptr, variable), "expected array, but found undef");
    EXPECT_REFUSED(Store(rt, array, -2, variable), "index out of range");
    EXPECT_REFUSED(Store(rt, array, INT64_MAX, variable), "index out of range");
    EXPECT_REFUSED(Push(rt, packed, NewString(rt, "1")), "packed array");
    EXPECT_REFUSED(CharacterAt(NewString(rt, "é"), 1), "index out of range");
    EXPECT_REFUSED(NewString(rt, "ab\xc3("), "invalid UTF-8 at byte 2");
    EXPECT_REFUSED(NewRegexp(rt, "(a"), "bad regexp");
    EXPECT_REFUSED(Update(rt, variable, Op::kRepeat, NewInteger(rt, INT64_MAX)), "limit of 2 GiB");
    EXPECT_REFUSED(Operate(rt, Op::kShiftLeft, NewBigFloat(rt, "1e30"), NewInteger(rt, INT64_MAX)),
                   "limit of 2^28 bits");
    EXPECT_REFUSED(Serialise(rt, ElementOf(rt, array, 0)), "cannot serialise");
    rt.m.Collect();
    EXPECT_EQ(ToInteger(rt, variable) + ToInteger(rt, Fetch(rt, array, 0)), 12);
    EXPECT_EQ(SizeOfArray(rt, array) + SizeOfArray(rt, packed), 1U);
  });
}

TEST(ValuesTest, ThreadsUpdateSharedVariablesAtomically) {
  for (const char* collector : {"refcount", "generational", "concurrent"}) {
    Heap heap({.collector = collector, .budget_bytes = 8 * kMiB, .verify = true, .stress = 500});
    Root<Pmc> text;
    Root<Pmc> counts;
    heap.Attach("main", [&](Mutator& m) {
      Runtime rt(m);
      text = Root(m, NewScalar(rt));
      counts = Root(m, NewArray(rt));
      m.Share(text.get());
      m.Share(counts.get());
    });
    std::vector<std::jthread> threads;
    threads.reserve(kStrategies.size());
    for (const Strategy strategy : kStrategies) {
      threads.emplace_back([&, strategy] {
        heap.Attach("worker", [&](Mutator& m) {
          Runtime rt(m, strategy);
          for (int64_t turn = 0; turn < 500; ++turn) {
            Update(rt, text, Op::kConcatenate, NewString(rt, "é"));
            Update(rt, counts, turn % 2, Op::kIncrement);
            const Value seen = Fetch(rt, text);
            EXPECT_EQ(
                CharacterAt(Operate(rt, Op::kConcatenate, seen, seen), static_cast<size_t>(turn)),
                CharacterAt(seen, static_cast<size_t>(turn)));
          }
        });
      });
    }
    threads.clear();
    heap.Attach("main", [&](Mutator& m) {
      Runtime rt(m);
      EXPECT_EQ(ToUtf8(rt, text), ToUtf8(rt, Repeat(rt, NewString(rt, "é"), 1500)));
      EXPECT_EQ(ToInteger(rt, Fetch(rt, counts, 1)), 750);
    });
  }
}

}  // namespace
}  // namespace gclab::runtime::test
