#include "workloads/runtime/php.h"

#include <charconv>

#include "workloads/runtime/strings.h"

namespace gclab::runtime::php {
namespace {

// Objects are handles: copies of a container lead to the same one.
struct Instance : Object {
  Field<Table> properties;
  size_t containers;
  static constexpr auto kShape = Fields(&Instance::properties);
};

constexpr std::array<Type, 8> kContainerTypes = {{{{"null"}, IdFor(Kind::kContainer, 0)},
                                                  {{"boolean"}, IdFor(Kind::kContainer, 1)},
                                                  {{"integer"}, IdFor(Kind::kContainer, 2)},
                                                  {{"double"}, IdFor(Kind::kContainer, 3)},
                                                  {{"string"}, IdFor(Kind::kContainer, 4)},
                                                  {{"array"}, IdFor(Kind::kContainer, 5)},
                                                  {{"object"}, IdFor(Kind::kContainer, 6)},
                                                  {{"resource"}, IdFor(Kind::kContainer, 7)}}};

const bool kContainerTypesAdded = std::ranges::all_of(kContainerTypes, AddType);

// A container's flags.
constexpr uint64_t kIsReference = 1;
constexpr uint64_t kOneHolder = 2;

const PmcVtable& VtableFor(Holds type) { return kContainerTypes[static_cast<size_t>(type)].pmc; }
Holds HoldsOf(Pmc* container) {
  return container == nullptr ? Holds::kNull : static_cast<Holds>(TypeOf(container).id >> 8);
}
bool IsReference(const Pmc* container) {
  return container != nullptr && (container->flags() & kIsReference) != 0;
}
size_t HoldersOf(const Pmc* container) {
  return container == nullptr ? 0 : container->flags() / kOneHolder;
}

Table* TableIn(Pmc* container) {
  const Holds type = HoldsOf(container);
  return type == Holds::kArray    ? container->body<Table>()
         : type == Holds::kObject ? container->body<Instance>()->properties.get()
                                  : nullptr;
}

template <class Visit>
void ForEachElement(const Table& table, Visit visit) {
  for (size_t place = table.NextPlace(0); place != Table::kNowhere;
       place = table.NextPlace(place + 1))
    visit(table.ValueAt(place));
}

// Changes only counts. It is the collector that frees what is left with none.
class Releaser {
 public:
  void Holder(Pmc* container) {
    container->flags() -= kOneHolder;
    if (HoldersOf(container) == 1) container->flags() &= ~kIsReference;
    if (HoldersOf(container) == 0) Contents(container);
  }
  void Contents(Pmc* container) {
    if (HoldsOf(container) == Holds::kObject && --container->body<Instance>()->containers != 0)
      return;
    Table* table = TableIn(container);
    if (table != nullptr && table->sharers-- == 0) Elements(table);
  }
  void Elements(Table* table) { dead_.push_back(table); }
  ~Releaser() {
    while (!dead_.empty()) {
      const Table* table = dead_.back();
      dead_.pop_back();
      ForEachElement(*table, [&](Pmc* element) { Holder(element); });
    }
  }

 private:
  absl::InlinedVector<Table*, 16> dead_;
};

// Gives `target` a copy of what `source` holds. An array's table is shared until it is written.
void CopyContents(Mutator& m, Pmc* target, Pmc* source) {
  const Holds type = HoldsOf(source);
  if (type == Holds::kArray) ++source->body<Table>()->sharers;
  if (type == Holds::kObject) ++source->body<Instance>()->containers;
  Releaser().Contents(target);
  if (source->has_body()) return m.Become(target, VtableFor(type), source->body());
  m.Become(target, VtableFor(type), source->value());
}

// Gives an array a table of its own, which shares the elements.
void SeparateTable(Mutator& m, Pmc* array) {
  if (array->body<Table>()->sharers == 0) return;
  const auto own = Table::Copy(m, m.Hold(array->body<Table>()));
  ForEachElement(*own, [](Pmc* element) { element->flags() += kOneHolder; });
  --array->body<Table>()->sharers;
  m.Become(array, VtableFor(Holds::kArray), own.get());
}

Value CopyOf(Mutator& m, Pmc* source) {
  Value copy = m.NewPmc(VtableFor(Holds::kNull));
  if (source != nullptr) CopyContents(m, copy.get(), source);
  return copy;
}

// The key takes a holder of `container`, and gives up the one that it had.
void Rebind(Mutator& m, const Local<Table>& table, const Key& key, Pmc* container) {
  const Value old = m.Hold(table->Find(key));
  Table::Set(m, table, key, container);
  container->flags() += kOneHolder;
  if (old) Releaser().Holder(old.get());
}

// The key's container, which only it and its aliases have.
Value Separate(Mutator& m, const Local<Table>& table, const Key& key) {
  Value container = m.Hold(table->Find(key));
  if (container && container->shared())
    throw RuntimeError("a PHP container cannot be written once it is shared between threads");
  if (IsReference(container.get()) || HoldersOf(container.get()) == 1) return container;
  container = CopyOf(m, container.get());
  Rebind(m, table, key, container.get());
  return container;
}

// One more holder, for a scope.
class Holding {
 public:
  explicit Holding(Pmc* container) : container_(container) { container->flags() += kOneHolder; }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { Releaser().Holder(container_); }

 private:
  Pmc* container_;
};

}  // namespace

Scope::~Scope() { Releaser().Elements(names_.get()); }

Place Place::With(Key key) const {
  Place longer = *this;
  longer.path_.push_back(std::move(key));
  return longer;
}

Place Place::operator[](std::string_view key) const {
  int64_t number = 0;
  const bool parsed = std::from_chars(key.begin(), key.end(), number).ec == std::errc();
  return parsed && std::to_string(number) == key ? (*this)[number]
                                                 : With(Key(Text::Trusted(key, kWidth1)));
}

Place Place::Next() const {
  const Table* table = TableIn(Read());
  Place next = (*this)[table == nullptr ? 0 : table->next_integer];
  if (next.Read() != nullptr)
    throw RuntimeError("index out of range: the array's next key is taken");
  return next;
}

Pmc* Place::Read() const {
  const Table* table = scope_->names_.get();
  Pmc* container = nullptr;
  for (const Key& key : path_) {
    container = table == nullptr ? nullptr : table->Find(key);
    table = TableIn(container);
  }
  return container;
}

Local<Table> Place::ForWriting() const {
  Mutator& m = scope_->rt_.m;
  Local<Table> table = scope_->names_;
  for (size_t step = 0; step + 1 < path_.size(); ++step) {
    Value container = m.Hold(table->Find(path_[step]));
    const Holds type = HoldsOf(container.get());
    if (type != Holds::kNull && TableIn(container.get()) == nullptr)
      ThrowWrongType(container, "an array or an object");
    if (type != Holds::kObject) container = Separate(m, table, path_[step]);
    if (type == Holds::kNull)
      m.Become(container.get(), VtableFor(Holds::kArray), m.New<Table>().get());
    if (type == Holds::kArray) SeparateTable(m, container.get());
    table = m.Hold(TableIn(container.get()));
  }
  return table;
}

// The container is not a reference.
void Place::Put(Pmc* container) const {
  Mutator& m = scope_->rt_.m;
  // Counted first, so that `$a[0] = $a` separates $a and makes no cycle.
  const Holding holding(container);
  const Local<Table> table = ForWriting();
  if (const Value old = m.Hold(table->Find(path_.back())); IsReference(old.get())) {
    CopyContents(m, old.get(), container);
  } else {
    Rebind(m, table, path_.back(), container);
  }
}

template <class Contents>
void Place::SetTo(Holds type, const Contents& contents) const {
  Put(scope_->rt_.m.NewPmc(VtableFor(type), contents).get());
}

void Place::SetNull() const { SetTo(Holds::kNull, uint64_t{0}); }
void Place::SetBoolean(bool value) const { SetTo(Holds::kBoolean, uint64_t{value}); }
void Place::Set(int64_t value) const { SetTo(Holds::kInteger, static_cast<uint64_t>(value)); }
void Place::SetDouble(double value) const { SetTo(Holds::kDouble, std::bit_cast<uint64_t>(value)); }
void Place::Set(std::string_view bytes) const {
  SetTo(Holds::kString, NewString(scope_->rt_, bytes, kWidth1));
}
void Place::SetArray() const { SetTo(Holds::kArray, scope_->rt_.m.New<Table>()); }
void Place::SetResource(Arg resource) const {
  SetTo(Holds::kResource, scope_->rt_.m.Hold(resource));
}

void Place::SetObject() const {
  Mutator& m = scope_->rt_.m;
  SetTo(Holds::kObject, m.New<Instance>(m.New<Table>(), size_t{1}));
}

void Place::Assign(const Place& source) const {
  Mutator& m = scope_->rt_.m;
  const Value container = m.Hold(source.Read());
  Put((container && !IsReference(container.get()) ? container : CopyOf(m, container.get())).get());
}

void Place::Bind(const Place& source) const {
  Mutator& m = scope_->rt_.m;
  const Value container = Separate(m, source.ForWriting(), source.path_.back());
  container->flags() |= kIsReference;
  const Holding holding(container.get());
  Rebind(m, ForWriting(), path_.back(), container.get());
}

void Place::Unset() const {
  if (Read() == nullptr) return;
  Mutator& m = scope_->rt_.m;
  const Local<Table> table = ForWriting();
  const Value old = m.Hold(table->Find(path_.back()));
  table->Erase(m, path_.back());
  Releaser().Holder(old.get());
}

Holds Place::holds() const { return HoldsOf(Read()); }
size_t Place::holders() const { return HoldersOf(Read()); }
bool Place::is_reference() const { return IsReference(Read()); }

Value Place::Get() const {
  Runtime& rt = scope_->rt_;
  Pmc* container = Read();
  switch (HoldsOf(container)) {
    case Holds::kBoolean:
    case Holds::kInteger:
      return MakeValue(rt, kIntegerType, container->value());
    case Holds::kDouble:
      return MakeValue(rt, kDoubleType, container->value());
    case Holds::kString:
    case Holds::kResource:
      return rt.m.Hold(container->body<Pmc>());
    default:
      return nullptr;
  }
}

size_t Place::Count() const {
  const Table* table = TableIn(Read());
  return table == nullptr ? 0 : table->size;
}

void Place::ForEach(absl::FunctionRef<void(const Key&, const Place&)> visit) const {
  // The keys first, since `visit` may write.
  std::vector<Key> keys;
  const Table* table = TableIn(Read());
  for (size_t place = 0; table != nullptr && (place = table->NextPlace(place)) != Table::kNowhere;
       ++place)
    keys.push_back(table->KeyAt(place));
  for (const Key& key : keys) visit(key, With(key));
}

size_t CollectCycles(Runtime& rt) {
  const auto count = [&] {
    size_t containers = 0;
    rt.m.heap().ForEachObject(rt.m, [&](Object* object) {
      // Compared by address, since other PMCs in the heap may not be the runtime's.
      const Range types = {AddressOf(kContainerTypes.data()),
                           AddressOf(kContainerTypes.data() + kContainerTypes.size())};
      containers +=
          IsPmc(object) && types.Contains(AddressOf(&static_cast<Pmc*>(object)->vtable())) ? 1 : 0;
    });
    return containers;
  };
  const size_t before = count();
  rt.m.Collect();
  return before - std::min(before, count());
}

}  // namespace gclab::runtime::php
