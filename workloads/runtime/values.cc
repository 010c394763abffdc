#include "workloads/runtime/values.h"

#include "absl/strings/str_format.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

Value NameAndAddress(Runtime& rt, Pmc* pmc) {
  return NewString(rt, absl::StrFormat("%s(%p)", pmc->vtable().name, pmc));
}

// A blessed object is its own reference.
Pmc* Referent(Pmc* reference) {
  return HasType(reference, kReferenceType) ? reference->body<Pmc>() : reference;
}

}  // namespace

void AssignSimple(Runtime& rt, Pmc* target, Pmc* source) {
  if (source->has_body()) {
    rt.m.Become(target, source->vtable(), source->body());
  } else if (&target->vtable() == &source->vtable()) {
    target->set_value(source->value());
  } else {
    rt.m.Become(target, source->vtable(), source->value());
  }
  target->flags() = source->flags() | kPrivate;
}

constinit const ValueType kUndefType = {
    .type = {{"undef"},
             IdFor(Kind::kValue, 0),
             [](Runtime&, Pmc*, Writer&) {},
             [](Runtime&, Pmc*, Reader&) {}},
    .number = [](Runtime&, Pmc*) { return Number(int64_t{0}); },
    .string = [](Runtime& rt, Pmc*) { return NewString(rt, ""); },
    .boolean = [](Runtime&, Pmc*) { return false; },
};

constinit const ValueType kReferenceType = {
    .type = {{"Reference"},
             IdFor(Kind::kValue, 6),
             [](Runtime&, Pmc* self, Writer& out) { out.Ref(self->body<Pmc>()); },
             [](Runtime& rt, Pmc* blank, Reader& in) {
               rt.m.Become(blank, kReferenceType.type.pmc, in.Referent());
             }},
    .representations = [](Pmc*) -> unsigned { return kAsReference; },
    .number = [](Runtime&,
                 Pmc* self) { return Number(static_cast<int64_t>(AddressOf(self->body()))); },
    .string = [](Runtime& rt, Pmc* self) { return NameAndAddress(rt, self->body<Pmc>()); },
    .dereference = [](Runtime& rt, Pmc* self, Kind) { return rt.m.Hold(self->body<Pmc>()); },
    .simple = true,
};

// Only a slot ever holds one.
constinit const ValueType kWeakType = {
    .type = {{"weak reference"},
             IdFor(Kind::kValue, 7),
             [](Runtime& rt, Pmc* self, Writer& out) {
               out.Ref(rt.m.KeyOf<Pmc>(self->body<Ephemeron>()));
             },
             [](Runtime& rt, Pmc* blank, Reader& in) {
               rt.m.Become(blank, kWeakType.type.pmc, rt.m.NewWeak(rt.m.Hold(in.Ref())).get());
             }},
};

constinit const ScalarType kScalarType = {
    .type = {{"SCALAR"},
             IdFor(Kind::kScalar, 0),
             [](Runtime&, Pmc* self, Writer& out) { out.Ref(self->body<Pmc>()); },
             [](Runtime& rt, Pmc* blank, Reader& in) {
               rt.m.Become(blank, kScalarType.type.pmc, in.OptionalRef(Kind::kValue));
             }},
    .fetch = [](Runtime& rt, Pmc* self) { return rt.m.Hold(self->body<Pmc>()); },
    .store =
        [](Runtime& rt, Pmc* self, Pmc* value) {
          Put(rt, self->body<Pmc>(), value,
              [&](Object* kept) { rt.m.Become(self, kScalarType.type.pmc, kept); });
        },
};

const bool kValueTypesAdded = AddType(kUndefType.type) && AddType(kReferenceType.type) &&
                              AddType(kWeakType.type) && AddType(kScalarType.type);

namespace detail {

Value StrengthenSlowly(Runtime& rt, Pmc* stored) {
  if (!HasType(stored, kWeakType)) return nullptr;
  Value target = rt.m.KeyOf<Pmc>(stored->body<Ephemeron>());
  return KindOf(target) == Kind::kValue ? target : NewReference(rt, target);
}

Value BorrowSlowly(Runtime& rt, Pmc* variable) {
  if (KindOf(variable) == Kind::kValue) return rt.m.Hold(variable);
  if (KindOf(variable) != Kind::kScalar) ThrowWrongType(variable, "a scalar");
  const HeldAs<ScalarType> held(rt.m, variable);
  return Strengthen(rt, held->fetch(rt, variable));
}

Number NumberOf(Runtime& rt, Pmc* value) {
  const auto view = As<ValueType>(value).number;
  return view != nullptr ? view(rt, value) : Number(static_cast<int64_t>(AddressOf(value)));
}

Value StringOf(Runtime& rt, Pmc* value) {
  const auto view = As<ValueType>(value).string;
  return view != nullptr ? view(rt, value) : NameAndAddress(rt, value);
}

bool BooleanOf(Runtime& rt, Pmc* value) {
  const auto view = As<ValueType>(value).boolean;
  return view == nullptr || view(rt, value);
}

}  // namespace detail

using detail::Borrow;

Value NewScalar(Runtime& rt, Arg value) {
  const Value borrowed = Borrow(rt, value);
  Value kept;
  Put(rt, nullptr, borrowed.get(), [&](Pmc* pmc) { kept = rt.m.Hold(pmc); });
  return rt.m.NewPmc(kScalarType.type.pmc, std::move(kept));
}

Value Fetch(Runtime& rt, Arg scalar) {
  Value value = Borrow(rt, scalar);
  Freeze(value);
  return value;
}

void Assign(Runtime& rt, Arg variable, Arg value) {
  if (KindOf(variable) == Kind::kValue) throw RuntimeError("cannot assign to a read-only value");
  {
    const Value borrowed = Borrow(rt, value);
    HeldAs<ScalarType>(rt.m, variable)->store(rt, variable.get(), borrowed.get());
  }
  // What that released is destroyed now, under a counting collector.
  rt.m.Poll();
}

Value NewReference(Runtime& rt, Arg target) {
  if (KindOf(target) == Kind::kValue)
    ThrowWrongType(target, "a variable, code or the like to refer to");
  return MakeValue(rt, kReferenceType, rt.m.Hold(target), 0);
}

Value Dereference(Runtime& rt, Arg reference, Kind wanted) {
  const Value value = Borrow(rt, reference);
  const auto dereference = As<ValueType>(value).dereference;
  if (dereference == nullptr) ThrowWrongType(value, "a reference");
  Value target = dereference(rt, value.get(), wanted);
  if (KindOf(target) != wanted) ThrowWrongType(target, NameOf(wanted));
  return target;
}

void Weaken(Runtime& rt, Arg variable) {
  {
    const HeldAs<ScalarType> held(rt.m, variable);
    const Value reference = Borrow(rt, variable);
    if (As<ValueType>(reference).dereference == nullptr) ThrowWrongType(reference, "a reference");
    const Value weak =
        rt.m.NewPmc(kWeakType.type.pmc, rt.m.NewWeak(rt.m.Hold(Referent(reference.get()))));
    held->store(rt, variable.get(), weak.get());
  }
  rt.m.Poll();
}

bool Defined(Runtime& rt, Arg scalar) { return static_cast<bool>(Borrow(rt, scalar)); }

unsigned RepresentationsOf(Runtime& rt, Arg scalar) {
  const Value value = Borrow(rt, scalar);
  const auto representations = As<ValueType>(value).representations;
  return representations != nullptr ? representations(value.get()) : 0;
}

Number ToNumber(Runtime& rt, Arg scalar) { return detail::NumberOf(rt, Borrow(rt, scalar).get()); }

int64_t ToInteger(Runtime& rt, Arg scalar) {
  const Value value = Borrow(rt, scalar);
  if (HasType(value, kIntegerType)) return static_cast<int64_t>(value->value());
  return detail::NumberOf(rt, value.get()).AsInteger();
}

double ToDouble(Runtime& rt, Arg scalar) { return ToNumber(rt, scalar).AsDouble(); }

Value ToString(Runtime& rt, Arg scalar) { return detail::StringOf(rt, Fetch(rt, scalar).get()); }

std::string ToUtf8(Runtime& rt, Arg scalar) {
  return TextOf(detail::StringOf(rt, Borrow(rt, scalar).get())).In(kUtf8);
}

bool ToBoolean(Runtime& rt, Arg scalar) { return detail::BooleanOf(rt, Borrow(rt, scalar).get()); }

Value PackageOf(Runtime& rt, Arg scalar) {
  const Value value = Borrow(rt, scalar);
  const auto package = As<ValueType>(value).package;
  return package != nullptr ? package(rt, value.get()) : nullptr;
}

}  // namespace gclab::runtime
