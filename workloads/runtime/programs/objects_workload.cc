#include "workloads/random.h"
#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {
namespace {

Value FieldsOf(Call& call) { return Dereference(call.rt, call[0], Kind::kHash); }

const Function kBalance("objects.balance",
                        [](Call& call) { call.Return(Fetch(call.rt, FieldsOf(call), "balance")); });

const Function kDeposit("objects.deposit", [](Call& call) {
  const Value fields = FieldsOf(call);
  Update(call.rt, fields, "balance", Op::kAdd, call[1]);
  Push(call.rt, Dereference(call.rt, Fetch(call.rt, fields, "history"), Kind::kArray), call[1]);
});

const Function kPlus("objects.plus", [](Call& call) {
  call.Return(Operate(call.rt, Op::kAdd, CallMethod(call.rt, call[0], "balance"), call[1]));
});

const Function kCountUp("objects.count_up", [](Call& call) {
  Update(call.rt, call.Captured(0), Op::kIncrement);
  call.Return(call.Captured(0));
});

// Each request opens an account in place of a random one, and uses another. An account is a blessed
// hash with a history, a closure and a weak reference to itself. A few have destructors.
class Objects final : public RuntimeWorkload {
 public:
  explicit Objects(const WorkloadInput& input)
      : RuntimeWorkload(input), accounts_(CountOf(input, "accounts")) {}

  uint64_t Answer() const {
    std::vector<uint64_t> uses(accounts_);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      uses[random.Below(accounts_)] = 0;
      const uint64_t use = ++uses[random.Below(accounts_)];
      sum +=
          (kAmount * use + 1) + use + (request + 1) + (request % kRequestsToACopy == 0 ? use : 0);
    }
    return sum;
  }

 private:
  static constexpr int64_t kAmount = 7;
  static constexpr size_t kAccountsToADestructor = 16;
  static constexpr size_t kRequestsToACopy = 64;

  static Value NewAccount(Runtime& rt, Arg package, size_t serial) {
    const Value fields = NewHash(rt);
    Store(rt, fields, "name", NewString(rt, "account " + std::to_string(serial)));
    Store(rt, fields, "balance", NewInteger(rt, 0));
    Store(rt, fields, "history", NewReference(rt, NewArray(rt)));
    Store(rt, fields, "visit", NewReference(rt, NewCode(rt, kCountUp, {NewScalar(rt)})));
    Value account = Bless(rt, fields, package);
    if (serial % kAccountsToADestructor == 1) {
      Store(rt, fields, "self", account);
      Weaken(rt, ElementOf(rt, fields, "self"));
    }
    return account;
  }

  static Value NewClass(Runtime& rt, const char* name, Arg parent) {
    Value package = NewPackage(rt, name);
    if (parent) Push(rt, ParentsOf(rt, package), NewReference(rt, parent));
    return package;
  }

  void Work(Runtime& rt, Worker& worker) override {
    const Value base = NewClass(rt, "Account", nullptr);
    Define(rt, base, "balance", NewCode(rt, kBalance));
    Define(rt, base, "deposit", NewCode(rt, kDeposit));
    Define(rt, base, "(+", NewCode(rt, kPlus));
    const Value savings = NewClass(rt, "Savings", base);
    const Value audited = NewClass(rt, "Audited", savings);
    const Value closed = NewScalar(rt);
    Define(rt, audited, "DESTROY", NewCode(rt, kCountUp, {closed}));
    const Value clock = NewClass(rt, "Clock", nullptr);
    Define(rt, clock, "FETCH", NewCode(rt, kCountUp, {NewScalar(rt)}));
    const Value ticks = NewScalar(rt);
    Tie(rt, ticks, Bless(rt, NewScalar(rt), clock));

    const Value accounts = NewArray(rt);
    const auto open = [&](size_t place, size_t serial) {
      Store(rt, accounts, static_cast<int64_t>(place),
            NewAccount(rt, serial % kAccountsToADestructor == 0 ? audited : savings, serial));
    };
    for (size_t place = 0; place < accounts_; ++place) open(place, place);
    Random random(seed_);
    ServeAll(rt, worker, [&](size_t request) {
      open(random.Below(accounts_), request);
      const Value account = Fetch(rt, accounts, static_cast<int64_t>(random.Below(accounts_)));
      CallMethod(rt, account, "deposit", {NewInteger(rt, kAmount)});
      const Value fields = Dereference(rt, account, Kind::kHash);
      int64_t sum =
          ToInteger(rt, Operate(rt, Op::kAdd, account, NewInteger(rt, 1))) + ToInteger(rt, ticks) +
          ToInteger(rt, CallScalar(rt, Dereference(rt, Fetch(rt, fields, "visit"), Kind::kCode)));
      if (request % kRequestsToACopy == 0) {
        const Value copy = Deserialise(rt, Serialise(rt, fields));
        sum += static_cast<int64_t>(
            SizeOfArray(rt, Dereference(rt, Fetch(rt, copy, "history"), Kind::kArray)));
      }
      return sum;
    });
  }

  size_t accounts_;
};

const bool kObjectsRegistered = RegisterWorkload<Objects>({
    .name = "objects",
    .summary =
        "Blessed hashes, methods, closures, ties, overloading, destructors and serialisation",
    .parameters = {OptionSpec::Integer("accounts", 30000, 1, 100000000,
                                       "Objects kept by each thread"),
                   OptionSpec::Integer("requests", 400000, 1, 100000000, "For each thread"),
                   RuntimeWorkload::StrategyParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"accounts", "5000"}, {"requests", "40000"}},
    .tiny = {{"accounts", "12"}, {"requests", "200"}},
});

}  // namespace
}  // namespace gclab::runtime
