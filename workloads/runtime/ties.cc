#include "workloads/runtime/ties.h"

#include "workloads/runtime/handles.h"
#include "workloads/runtime/packages.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

// The body of a tied variable is its object.
Value Ask(Runtime& rt, Pmc* self, std::string_view method,
          std::initializer_list<Arg> arguments = {}) {
  for (const Arg argument : arguments) Freeze(argument);
  return CallMethod(rt, rt.m.Hold(self->body<Pmc>()), method, arguments);
}

Value Index(Runtime& rt, size_t index) { return NewInteger(rt, static_cast<int64_t>(index)); }

const Type& TiedTypeFor(Kind kind);

template <Kind kKind>
constexpr Type Tied(const char* name) {
  return {{name},
          IdFor(kKind, 16),
          [](Runtime&, Pmc* self, Writer& out) { out.Ref(self->body<Pmc>()); },
          [](Runtime& rt, Pmc* blank, Reader& in) {
            rt.m.Become(blank, TiedTypeFor(kKind).pmc, in.Ref(Kind::kValue));
          }};
}

constexpr ScalarType kTiedScalar = {
    Tied<Kind::kScalar>("tied SCALAR"),
    [](Runtime& rt, Pmc* self) { return Ask(rt, self, "FETCH"); },
    [](Runtime& rt, Pmc* self, Pmc* value) { Ask(rt, self, "STORE", {value}); },
};

constexpr ArrayType kTiedArray = {
    Tied<Kind::kArray>("tied ARRAY"),
    [](Runtime& rt, Pmc* self, size_t index) { return Ask(rt, self, "FETCH", {Index(rt, index)}); },
    [](Runtime& rt, Pmc* self, size_t index, Pmc* value) {
      Ask(rt, self, "STORE", {Index(rt, index), value});
    },
    [](Runtime& rt, Pmc* self) {
      return static_cast<size_t>(std::max<int64_t>(ToInteger(rt, Ask(rt, self, "FETCHSIZE")), 0));
    },
    [](Runtime& rt, Pmc* self, size_t size) { Ask(rt, self, "STORESIZE", {Index(rt, size)}); },
    [](Runtime& rt, Pmc* self, size_t capacity) { Ask(rt, self, "EXTEND", {Index(rt, capacity)}); },
    [](Runtime& rt, Pmc* self, size_t index) {
      return ToBoolean(rt, Ask(rt, self, "EXISTS", {Index(rt, index)}));
    },
    [](Runtime& rt, Pmc* self, size_t index) { Ask(rt, self, "DELETE", {Index(rt, index)}); },
    [](Runtime& rt, Pmc* self, size_t first, size_t count, std::span<const Arg> values) {
      rt.PushMark();
      rt.Push(self->body<Pmc>());
      rt.Push(Index(rt, first));
      rt.Push(Index(rt, count));
      for (const Arg value : values) rt.Push(value);
      InvokeMethod(rt, "SPLICE", Context::kVoid);
    },
};

constexpr HashType kTiedHash = {
    Tied<Kind::kHash>("tied HASH"),
    [](Runtime& rt, Pmc* self, const Key& key) {
      return Ask(rt, self, "FETCH", {key.ToValue(rt)});
    },
    [](Runtime& rt, Pmc* self, const Key& key, Pmc* value) {
      Ask(rt, self, "STORE", {key.ToValue(rt), value});
    },
    [](Runtime& rt, Pmc* self, const Key& key) {
      return ToBoolean(rt, Ask(rt, self, "EXISTS", {key.ToValue(rt)}));
    },
    [](Runtime& rt, Pmc* self, const Key& key) { Ask(rt, self, "DELETE", {key.ToValue(rt)}); },
    [](Runtime& rt, Pmc* self) { Ask(rt, self, "CLEAR"); },
    [](Runtime& rt, Pmc* self) { return Ask(rt, self, "FIRSTKEY"); },
    [](Runtime& rt, Pmc* self, const Key& last) {
      return Ask(rt, self, "NEXTKEY", {last.ToValue(rt)});
    },
};

const Type& TiedTypeFor(Kind kind) {
  return kind == Kind::kScalar  ? kTiedScalar.type
         : kind == Kind::kArray ? kTiedArray.type
                                : kTiedHash.type;
}

// Its body is the path.
constexpr ScalarType kFileScalar = {
    .type = {{"file SCALAR"}, IdFor(Kind::kScalar, 17)},
    .fetch =
        [](Runtime& rt, Pmc* self) {
          const Value file = OpenFile(rt, ToUtf8(rt, self->body<Pmc>()), "r");
          const std::string contents = Read(rt, file, SIZE_MAX);
          Close(rt, file);
          return NewString(rt, contents);
        },
    .store =
        [](Runtime& rt, Pmc* self, Pmc* value) {
          const std::string contents = ToUtf8(rt, value);
          const Value file = OpenFile(rt, ToUtf8(rt, self->body<Pmc>()), "w");
          Write(rt, file, contents);
          Close(rt, file);
        },
};

const bool kTiedTypesAdded = AddType(kTiedScalar.type) && AddType(kTiedArray.type) &&
                             AddType(kTiedHash.type) && AddType(kFileScalar.type);

}  // namespace

void Tie(Runtime& rt, Arg variable, Arg object) {
  const Kind kind = KindOf(variable);
  if (kind < Kind::kScalar || kind > Kind::kHash)
    ThrowWrongType(variable, "a scalar, an array or a hash");
  if (variable->shared())
    throw RuntimeError("a shared variable cannot be tied, since other threads read its type");
  const Value tied = Fetch(rt, object);
  if (As<ValueType>(tied).call == nullptr) ThrowWrongType(tied, "an object");
  rt.m.Become(variable.get(), TiedTypeFor(kind).pmc, tied.get());
}

Value NewFileScalar(Runtime& rt, std::string_view path) {
  return rt.m.NewPmc(kFileScalar.type.pmc, NewString(rt, path));
}

}  // namespace gclab::runtime
