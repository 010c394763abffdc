#include "workloads/runtime/foreign.h"

namespace gclab::runtime {
namespace {

struct Proxied : Object {
  Proxied(Birth birth, Mutator& m, size_t bytes) : Object(birth), charge(m, bytes) {}

  const ForeignClass* type = nullptr;
  void* object = nullptr;
  OwnedCharge charge;
};

constexpr ValueType kProxyType = {
    .type = {{"foreign object",
              [](Mutator&, Pmc& self) {
                Proxied& body = *self.body<Proxied>();
                body.type->destroy(std::exchange(body.object, nullptr));
              }},
             IdFor(Kind::kValue, 9)},
    .call =
        [](Call& call, Pmc* self, std::string_view method) {
          const Held held(call.rt.m, self);
          const Proxied& body = *self->body<Proxied>();
          if (body.object == nullptr) throw RuntimeError("the foreign object has been destroyed");
          body.type->call(body.object, method, call);
        },
};

const bool kProxyTypeAdded = AddType(kProxyType.type);

}  // namespace

Value NewProxy(Runtime& rt, const ForeignClass& type, void* object, size_t bytes) {
  const auto body = rt.m.New<Proxied>(bytes);
  body->type = &type;
  body->object = object;
  return rt.m.NewPmc(kProxyType.type.pmc, body);
}

}  // namespace gclab::runtime
