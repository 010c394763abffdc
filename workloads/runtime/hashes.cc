#include "workloads/runtime/hashes.h"

#include "workloads/runtime/serialisation.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

Table* TableOf(Pmc* hash) { return hash->body<Table>(); }

Value KeyFrom(Runtime& rt, Pmc* hash, size_t place) {
  place = TableOf(hash)->NextPlace(place);
  return place == Table::kNowhere ? nullptr : TableOf(hash)->KeyAt(place).ToValue(rt);
}

void MakeEmptyHash(Runtime& rt, Pmc* hash) {
  rt.m.Become(hash, kHashType.type.pmc, rt.m.New<Table>().get());
}

void WriteHash(Runtime& rt, Pmc* self, Writer& out) {
  out.Word(TableOf(self)->size);
  for (size_t place = TableOf(self)->NextPlace(0); place != Table::kNowhere;
       place = TableOf(self)->NextPlace(place + 1)) {
    out.Bytes(ToUtf8(rt, TableOf(self)->KeyAt(place).ToValue(rt)));
    out.Ref(TableOf(self)->ValueAt(place));
  }
}

void ReadHash(Runtime& rt, Pmc* blank, Reader& in) {
  MakeEmptyHash(rt, blank);
  for (size_t count = in.Count(); count > 0; --count) {
    const Key key(in.Bytes());
    Table::Set(rt.m, rt.m.Hold(TableOf(blank)), key, in.Ref(Kind::kValue));
  }
}

struct HashElement : Object {
  Field<Pmc> hash;
  Field<Pmc> key;
  static constexpr auto kShape = Fields(&HashElement::hash, &HashElement::key);
};

constexpr ScalarType kHashElementType = {
    .type = {{"hash element"}, IdFor(Kind::kScalar, 2)},
    .fetch =
        [](Runtime& rt, Pmc* self) {
          return Fetch(rt, self->body<HashElement>()->hash,
                       Key(rt, self->body<HashElement>()->key));
        },
    .store =
        [](Runtime& rt, Pmc* self, Pmc* value) {
          Store(rt, self->body<HashElement>()->hash, Key(rt, self->body<HashElement>()->key),
                value);
        },
};

}  // namespace

constinit const HashType kHashType = {
    .type = {{"HASH"}, IdFor(Kind::kHash, 0), WriteHash, ReadHash},
    .fetch = [](Runtime& rt, Pmc* self,
                const Key& key) { return rt.m.Hold(TableOf(self)->Find(key)); },
    .store =
        [](Runtime& rt, Pmc* self, const Key& key, Pmc* value) {
          PutElement(rt, TableOf(self)->Find(key), value,
                     [&](Pmc* kept) { Table::Set(rt.m, rt.m.Hold(TableOf(self)), key, kept); });
        },
    .exists = [](Runtime&, Pmc* self,
                 const Key& key) { return TableOf(self)->Find(key) != nullptr; },
    .erase = [](Runtime& rt, Pmc* self, const Key& key) { TableOf(self)->Erase(rt.m, key); },
    .clear = MakeEmptyHash,
    .first_key = [](Runtime& rt, Pmc* self) { return KeyFrom(rt, self, 0); },
    .next_key =
        [](Runtime& rt, Pmc* self, const Key& last) {
          const size_t place = TableOf(self)->PlaceOf(last);
          if (place == Table::kNowhere)
            throw RuntimeError("the hash no longer has the key to go on from");
          return KeyFrom(rt, self, place + 1);
        },
};

const bool kHashTypesAdded = AddType(kHashType.type) && AddType(kHashElementType.type);

using HeldHash = HeldAs<HashType>;

Value NewHash(Runtime& rt) { return rt.m.NewPmc(kHashType.type.pmc, rt.m.New<Table>()); }

Value Fetch(Runtime& rt, Arg hash, const Key& key) {
  return detail::Frozen(rt, HeldHash(rt.m, hash)->fetch(rt, hash.get(), key));
}

void Store(Runtime& rt, Arg hash, const Key& key, Arg value) {
  {
    const Value borrowed = detail::Borrow(rt, value);
    HeldHash(rt.m, hash)->store(rt, hash.get(), key, borrowed.get());
  }
  rt.m.Poll();
}

void Update(Runtime& rt, Arg hash, const Key& key, Op op, Arg right) {
  {
    const Value operand = detail::Borrow(rt, right);
    const HeldHash held(rt.m, hash);
    const Value current = detail::Strengthen(rt, held->fetch(rt, hash.get(), key));
    detail::ApplyAndStore(rt, op, current.get(), operand.get(), current.get(), [&](Pmc* result) {
      As<HashType>(hash).store(rt, hash.get(), key, result);
    });
  }
  rt.m.Poll();
}

bool Exists(Runtime& rt, Arg hash, const Key& key) {
  return HeldHash(rt.m, hash)->exists(rt, hash.get(), key);
}

void Delete(Runtime& rt, Arg hash, const Key& key) {
  HeldHash(rt.m, hash)->erase(rt, hash.get(), key);
  rt.m.Poll();
}

void Clear(Runtime& rt, Arg hash) {
  HeldHash(rt.m, hash)->clear(rt, hash.get());
  rt.m.Poll();
}

Value FirstKey(Runtime& rt, Arg hash) { return HeldHash(rt.m, hash)->first_key(rt, hash.get()); }

Value NextKey(Runtime& rt, Arg hash, const Key& last) {
  return HeldHash(rt.m, hash)->next_key(rt, hash.get(), last);
}

Value ElementOf(Runtime& rt, Arg hash, const Key& key) {
  As<HashType>(hash);
  return rt.m.NewPmc(kHashElementType.type.pmc,
                     rt.m.New<HashElement>(rt.m.Hold(hash), key.ToValue(rt)));
}

}  // namespace gclab::runtime
