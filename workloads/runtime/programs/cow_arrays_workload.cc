#include "workloads/random.h"
#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {
namespace {

// In PHP:
//
//   $session = $sessions[$id];
//   $cart = &$session['cart'];
//   $cart[$request % 6] = ['sku' => $request, 'name' => 'a product', 'price' => 1.5];
//   unset($cart);
//   $view = $session;  $view['user']['seen'] = true;
//   $page = new stdClass;  $page->view = $view;  $page->links[0] = $page;
//   $sessions[$id] = $session;
//   return count($page->view['cart']) + count($page->view['user']) + count($session['user']);
class CowArrays final : public RuntimeWorkload {
 public:
  explicit CowArrays(const WorkloadInput& input)
      : RuntimeWorkload(input), sessions_(CountOf(input, "sessions")) {}

  uint64_t Answer() const {
    std::vector<unsigned> carts(sessions_);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      sum += static_cast<uint64_t>(
                 std::popcount(carts[random.Below(sessions_)] |= 1U << request % kCartSize)) +
             3 + 2;
    }
    return sum;
  }

 private:
  static constexpr size_t kCartSize = 6;

  static int64_t Serve(Runtime& rt, const php::Place& stored, size_t request) {
    const php::Scope local(rt);
    const php::Place session = local["session"];
    session.Assign(stored);
    const php::Place cart = local["cart"];
    cart.Bind(session["cart"]);
    const php::Place item = cart[static_cast<int64_t>(request % kCartSize)];
    item.SetArray();
    item["sku"].Set(static_cast<int64_t>(request));
    item["name"].Set("a product");
    item["price"].SetDouble(1.5);
    cart.Unset();
    const php::Place view = local["view"];
    view.Assign(session);
    view["user"]["seen"].SetBoolean(true);
    const php::Place page = local["page"];
    page.SetObject();
    page["view"].Assign(view);
    page["links"][0].Assign(page);
    stored.Assign(session);
    return static_cast<int64_t>(page["view"]["cart"].Count() + page["view"]["user"].Count() +
                                session["user"].Count());
  }

  void Work(Runtime& rt, Worker& worker) override {
    const php::Scope globals(rt);
    const php::Place sessions = globals["sessions"];
    for (int64_t id = 0; id < static_cast<int64_t>(sessions_); ++id) {
      sessions[id]["user"]["id"].Set(id);
      sessions[id]["user"]["name"].Set("user " + std::to_string(id));
    }
    Random random(seed_);
    ServeAll(rt, worker, [&](size_t request) {
      return Serve(rt, sessions[static_cast<int64_t>(random.Below(sessions_))], request);
    });
  }

  size_t sessions_;
};

const bool kCowArraysRegistered = RegisterWorkload<CowArrays>({
    .name = "cow-arrays",
    .summary = "PHP requests that pass, alias and change nested arrays, and leave cycles",
    .parameters = {OptionSpec::Integer("sessions", 8000, 1, 100000000, "Kept by each thread"),
                   OptionSpec::Integer("requests", 300000, 1, 100000000, "For each thread")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"sessions", "1500"}, {"requests", "30000"}},
    .tiny = {{"sessions", "6"}, {"requests", "100"}},
});

}  // namespace
}  // namespace gclab::runtime
