#include "workloads/runtime/packages.h"

#include "workloads/runtime/arrays.h"
#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

struct Package : Object {
  Field<Pmc> name;
  Field<Table> symbols;
  Field<Pmc> parents;
  Field<Pmc> scheme;
  static constexpr auto kShape =
      Fields(&Package::name, &Package::symbols, &Package::parents, &Package::scheme);
};

// It never changes, so an object needs no lock.
struct Blessing : Object {
  Field<Pmc> target;
  Field<Pmc> package;
  static constexpr auto kShape = Fields(&Blessing::target, &Blessing::package);
};

extern const Type kPackageType;
extern const ValueType kObjectType, kDestructibleType;

class HeldPackage {
 public:
  HeldPackage(Runtime& rt, Arg package) : held_(rt.m, Checked(package)) {}
  Package* operator->() const { return held_->body<Package>(); }

 private:
  static Pmc* Checked(Arg package) {
    if (KindOf(package) != Kind::kPackage) ThrowWrongType(package, "a package");
    return package.get();
  }

  Held held_;
};

void WritePackage(Runtime& rt, Pmc* self, Writer& out) {
  const HeldPackage package(rt, self);
  for (const Arg part : {Arg(package->name), Arg(package->parents), Arg(package->scheme)})
    out.Ref(part);
  out.Word(package->symbols->size);
  for (size_t place = 0; place < package->symbols->places; ++place) {
    out.Bytes(ToUtf8(rt, package->symbols->KeyAt(place).ToValue(rt)));
    out.Ref(package->symbols->ValueAt(place));
  }
}

void ReadPackage(Runtime& rt, Pmc* blank, Reader& in) {
  Mutator& m = rt.m;
  const Value name = m.Hold(in.Ref(Kind::kValue));
  const Value parents = m.Hold(in.Ref(Kind::kArray));
  const Value scheme = m.Hold(in.OptionalRef(Kind::kCode));
  const auto symbols = m.New<Table>();
  for (size_t count = in.Count(); count > 0; --count) {
    const Key key(in.Bytes());
    Table::Set(m, symbols, key, in.Referent());
  }
  m.Become(blank, kPackageType.pmc, m.New<Package>(name, symbols, parents, scheme).get());
}

constinit const Type kPackageType = {
    {"package"}, IdFor(Kind::kPackage, 0), WritePackage, ReadPackage};

Value Search(Runtime& rt, Arg package, const Key& name, int depth) {
  constexpr int kMaxDepth = 100;
  if (depth > kMaxDepth)
    throw RuntimeError("recursive inheritance in package " + PackageName(rt, package));
  Value scheme;
  Value parents;
  {
    const HeldPackage held(rt, package);
    if (Pmc* own = held->symbols->Find(name); KindOf(own) == Kind::kCode) return rt.m.Hold(own);
    scheme = rt.m.Hold(held->scheme);
    parents = rt.m.Hold(held->parents);
  }
  if (scheme) {
    const Value found = CallScalar(rt, scheme, {NewReference(rt, package), name.ToValue(rt)});
    return found ? Dereference(rt, found, Kind::kCode) : nullptr;
  }
  for (int64_t index = 0; const Value parent = Fetch(rt, parents, index); ++index) {
    if (Value found = Search(rt, Dereference(rt, parent, Kind::kPackage), name, depth + 1))
      return found;
  }
  return nullptr;
}

Value MethodOf(Runtime& rt, Pmc* object, const Key& name) {
  return FindMethod(rt, object->body<Blessing>()->package, name);
}

// The first of the three views, from `preferred`, that the package overloads.
std::optional<Value> OverloadedView(Runtime& rt, Pmc* self, size_t preferred) {
  static const std::array<Key, 3> kViews = {"(0+", "(\"\"", "(bool"};
  for (size_t turn = 0; turn < kViews.size(); ++turn) {
    if (const Value method = MethodOf(rt, self, kViews[(preferred + turn) % kViews.size()])) {
      Value view = CallScalar(rt, method, {self});
      if (view.get() != self) return view;
    }
  }
  return std::nullopt;
}

Value ObjectString(Runtime& rt, Pmc* self) {
  if (const auto view = OverloadedView(rt, self, 1)) return ToString(rt, *view);
  const std::string name = PackageName(rt, self->body<Blessing>()->package);
  return NewString(rt, name + "=" + ToUtf8(rt, NewReference(rt, self->body<Blessing>()->target)));
}

Value ObjectTarget(Runtime& rt, Pmc* self, Kind wanted) {
  // By Kind.
  static constexpr std::array kNames = {"(",    "(${}", "(@{}", "(%{}", "(*{}",
                                        "(&{}", "(qr",  "(",    "("};
  Value target = rt.m.Hold(self->body<Blessing>()->target);
  if (KindOf(target) == wanted) return target;
  const Value method = MethodOf(rt, self, kNames[static_cast<size_t>(wanted)]);
  return method ? Dereference(rt, CallScalar(rt, method, {self}), wanted) : target;
}

void ArmDestructor(Runtime& rt, Pmc* object) {
  static const Key kDestroy = "DESTROY";
  if (MethodOf(rt, object, kDestroy))
    rt.m.Become(object, kDestructibleType.type.pmc, object->body());
}

constexpr ValueType ObjectType(void (*destroy)(Mutator&, Pmc&)) {
  return {
      .type = {{"object", destroy},
               IdFor(Kind::kValue, 8),
               [](Runtime&, Pmc* self, Writer& out) {
                 out.Ref(self->body<Blessing>()->target);
                 out.Ref(self->body<Blessing>()->package);
               },
               [](Runtime& rt, Pmc* blank, Reader& in) {
                 const Value target = rt.m.Hold(in.Referent());
                 rt.m.Become(blank, kObjectType.type.pmc,
                             rt.m.New<Blessing>(target, rt.m.Hold(in.Ref(Kind::kPackage))).get());
               },
               ArmDestructor},
      .representations = [](Pmc*) -> unsigned { return kAsReference; },
      .number =
          [](Runtime& rt, Pmc* self) {
            const auto view = OverloadedView(rt, self, 0);
            return view ? ToNumber(rt, *view)
                        : Number(static_cast<int64_t>(
                              AddressOf(self->body<Blessing>()->target.get())));
          },
      .string = ObjectString,
      .boolean =
          [](Runtime& rt, Pmc* self) {
            const auto view = OverloadedView(rt, self, 2);
            return !view || ToBoolean(rt, *view);
          },
      .dereference = ObjectTarget,
      .package = [](Runtime& rt, Pmc* self) { return rt.m.Hold(self->body<Blessing>()->package); },
      .operate = [](Runtime& rt, Op op, Pmc* self, Pmc* other,
                    bool swapped) -> std::optional<Value> {
        const Value method = MethodOf(rt, self, std::string("(") + SymbolOf(op));
        if (!method) return std::nullopt;
        return CallScalar(rt, method, {self, other, NewInteger(rt, swapped ? 1 : 0)});
      },
      .call =
          [](Call& call, Pmc* self, std::string_view name) {
            const Value method = MethodOf(call.rt, self, name);
            if (!method) {
              throw RuntimeError("package " +
                                 PackageName(call.rt, self->body<Blessing>()->package) +
                                 " has no method '" + std::string(name) + "'");
            }
            call.Forward(method);
          }};
}

constinit const ValueType kObjectType = ObjectType(nullptr);
constinit const ValueType kDestructibleType = ObjectType([](Mutator& m, Pmc& object) {
  Runtime rt(m);
  CallMethod(rt, &object, "DESTROY");
});

const bool kPackageTypesAdded = AddType(kPackageType) && AddType(kObjectType.type);

void Dispatch(Call& call, std::string_view method) {
  const Value object = Fetch(call.rt, call[0]);
  const auto dispatch = As<ValueType>(object).call;
  if (dispatch == nullptr) ThrowWrongType(object, "an object");
  dispatch(call, object.get(), method);
}

}  // namespace

Value NewPackage(Runtime& rt, std::string_view name) {
  return rt.m.NewPmc(kPackageType.pmc,
                     rt.m.New<Package>(NewString(rt, name), rt.m.New<Table>(), NewArray(rt)));
}

std::string PackageName(Runtime& rt, Arg package) {
  return TextOf(HeldPackage(rt, package)->name).In(kUtf8);
}

void Define(Runtime& rt, Arg package, const Key& name, Arg any) {
  if (KindOf(any) == Kind::kValue) ThrowWrongType(any, "a variable or code");
  const HeldPackage held(rt, package);
  Table::Set(rt.m, rt.m.Hold(held->symbols), name, any.get());
}

Value Lookup(Runtime& rt, Arg package, const Key& name) {
  return rt.m.Hold(HeldPackage(rt, package)->symbols->Find(name));
}

Value ParentsOf(Runtime& rt, Arg package) { return rt.m.Hold(HeldPackage(rt, package)->parents); }

void SetInheritance(Runtime& rt, Arg package, Arg scheme) {
  if (scheme) As<CodeType>(scheme);
  const HeldPackage held(rt, package);
  rt.m.Store(held.operator->(), &Package::scheme, scheme);
}

Value FindMethod(Runtime& rt, Arg package, const Key& name) { return Search(rt, package, name, 0); }

Value Bless(Runtime& rt, Arg target, Arg package) {
  if (KindOf(target) == Kind::kValue) ThrowWrongType(target, "a variable or code to bless");
  Value object =
      rt.m.NewPmc(kObjectType.type.pmc, rt.m.New<Blessing>(rt.m.Hold(target), rt.m.Hold(package)));
  ArmDestructor(rt, object.get());
  return object;
}

size_t InvokeMethod(Runtime& rt, std::string_view method, Context context) {
  return Call::Run(rt, context, [&](Call& call) { Dispatch(call, method); });
}

Value CallMethod(Runtime& rt, Arg object, std::string_view method,
                 std::initializer_list<Arg> arguments) {
  if (!object) ThrowWrongType(object, "an object");
  return detail::CallScalarWith(rt, object, arguments, [&](Call& call) { Dispatch(call, method); });
}

}  // namespace gclab::runtime
