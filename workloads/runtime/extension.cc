#include "workloads/runtime/extension.h"

#include "workloads/runtime/arrays.h"
#include "workloads/runtime/code.h"
#include "workloads/runtime/hashes.h"
#include "workloads/runtime/strings.h"

using namespace gclab::runtime;

struct gclab_call {
  Call& call;
  std::exception_ptr error = {};
};

namespace {

gclab::Pmc* PmcOf(gclab_cookie cookie) { return reinterpret_cast<gclab::Pmc*>(cookie); }
gclab_cookie CookieOf(Arg any) { return reinterpret_cast<gclab_cookie>(any.get()); }

// No exception may cross the extension's frames.
template <class Body>
auto Guarded(gclab_call* context, Body body) {
  using Result = decltype(body(context->call.rt));
  try {
    if (!context->error) return body(context->call.rt);
  } catch (...) {
    context->error = std::current_exception();
  }
  return Result();
}

template <class Body>
gclab_cookie Mortal(gclab_call* context, Body body) {
  return Guarded(context, [&](Runtime& rt) {
    const Value made = body(rt);
    rt.Mortalise(made);
    return CookieOf(made);
  });
}

// Its variable_data is the function.
constexpr CodeType kExtensionType = {
    .type = {{"C extension"}, IdFor(Kind::kCode, 1)},
    .call =
        [](Call& call) {
          const FlushScope scope(call.rt);
          gclab_call context = {call};
          gclab_cookie result = reinterpret_cast<gclab_extension>(call.code->value())(&context);
          if (context.error) std::rethrow_exception(context.error);
          call.Return(PmcOf(result));
        },
};

const bool kExtensionTypeAdded = AddType(kExtensionType.type);

}  // namespace

Value gclab::runtime::NewExtension(Runtime& rt, gclab_extension extension) {
  return rt.m.NewPmc(kExtensionType.type.pmc, reinterpret_cast<uint64_t>(extension));
}

size_t gclab_argument_count(gclab_call* call) { return call->call.size(); }

gclab_cookie gclab_argument(gclab_call* call, size_t index) { return CookieOf(call->call[index]); }

bool gclab_failed(gclab_call* call) { return static_cast<bool>(call->error); }

void gclab_raise(gclab_call* call, const char* message) {
  Guarded(call, [&](Runtime&) { throw RuntimeError(message); });
}

void gclab_keep(gclab_call* call, gclab_cookie any) {
  Guarded(call, [&](Runtime& rt) { rt.m.AddRoot(PmcOf(any)); });
}

void gclab_drop(gclab_call* call, gclab_cookie any) {
  Guarded(call, [&](Runtime& rt) { rt.m.RemoveRoot(PmcOf(any)); });
}

gclab_cookie gclab_new_integer(gclab_call* call, int64_t value) {
  return Mortal(call, [&](Runtime& rt) { return NewInteger(rt, value); });
}

gclab_cookie gclab_new_double(gclab_call* call, double value) {
  return Mortal(call, [&](Runtime& rt) { return NewDouble(rt, value); });
}

gclab_cookie gclab_new_string(gclab_call* call, const char* utf8, size_t size) {
  return Mortal(call, [&](Runtime& rt) { return NewString(rt, std::string_view(utf8, size)); });
}

int64_t gclab_to_integer(gclab_call* call, gclab_cookie scalar) {
  return Guarded(call, [&](Runtime& rt) { return ToInteger(rt, PmcOf(scalar)); });
}

double gclab_to_double(gclab_call* call, gclab_cookie scalar) {
  return Guarded(call, [&](Runtime& rt) { return ToDouble(rt, PmcOf(scalar)); });
}

size_t gclab_to_utf8(gclab_call* call, gclab_cookie scalar, char* buffer, size_t size) {
  const std::string text = Guarded(call, [&](Runtime& rt) { return ToUtf8(rt, PmcOf(scalar)); });
  if (size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size();
}

void gclab_assign(gclab_call* call, gclab_cookie variable, gclab_cookie value) {
  Guarded(call, [&](Runtime& rt) { Assign(rt, PmcOf(variable), PmcOf(value)); });
}

gclab_cookie gclab_new_array(gclab_call* call) {
  return Mortal(call, [](Runtime& rt) { return NewReference(rt, NewArray(rt)); });
}

gclab_cookie gclab_new_hash(gclab_call* call) {
  return Mortal(call, [](Runtime& rt) { return NewReference(rt, NewHash(rt)); });
}

size_t gclab_array_size(gclab_call* call, gclab_cookie array) {
  return Guarded(call, [&](Runtime& rt) {
    return SizeOfArray(rt, Dereference(rt, PmcOf(array), Kind::kArray));
  });
}

gclab_cookie gclab_array_element(gclab_call* call, gclab_cookie array, int64_t index) {
  return Mortal(call, [&](Runtime& rt) {
    return ElementOf(rt, Dereference(rt, PmcOf(array), Kind::kArray), index);
  });
}

gclab_cookie gclab_hash_element(gclab_call* call, gclab_cookie hash, const char* key) {
  return Mortal(call, [&](Runtime& rt) {
    return ElementOf(rt, Dereference(rt, PmcOf(hash), Kind::kHash), key);
  });
}

gclab_cookie gclab_invoke(gclab_call* call, gclab_cookie code, const gclab_cookie* arguments,
                          size_t count) {
  return Mortal(call, [&](Runtime& rt) {
    const Value callee = Dereference(rt, PmcOf(code), Kind::kCode);
    rt.PushMark();
    for (size_t index = 0; index < count; ++index) rt.Push(PmcOf(arguments[index]));
    Invoke(rt, callee, Context::kScalar);
    return rt.Pop();
  });
}
