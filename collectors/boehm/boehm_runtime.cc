#include "collectors/boehm/boehm_runtime.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "heap/bytes.h"
#include "heap/sanitizers.h"
#include "heap/spaces/mapping.h"
#include "heap/stack.h"
#include "shapes/errors.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

constexpr size_t kBoehmPage = 4 * kKiB;

// Boehm's callbacks take no argument of ours.
struct Instance {
  std::atomic<bool> taken = false;
  bool started = false;
  std::array<int, 3> kinds = {GC_I_PTRFREE, GC_I_NORMAL, 0};  // By Layout::Contents.
  std::vector<uintptr_t>* roots = nullptr;
  const absl::FunctionRef<void()>* after_marking = nullptr;
} instance;

// Boehm collects only on a thread that it knows, and registering one needs memory that a full heap
// lacks. So one thread, which lasts as long as the process, starts it and runs every collection.
void OnBoehmThread(absl::FunctionRef<void()> work) {
  struct Mailbox {
    std::mutex mutex;
    std::condition_variable posted;
    std::packaged_task<void()> task;
  };
  static Mailbox& mailbox = *[] {
    auto* box = new Mailbox;
    std::thread([box] {
      for (std::unique_lock lock(box->mutex);;) {
        box->posted.wait(lock, [box] { return box->task.valid(); });
        std::exchange(box->task, {})();
      }
    }).detach();
    return box;
  }();
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  {
    const std::lock_guard lock(mailbox.mutex);
    mailbox.task = std::move(task);
  }
  mailbox.posted.notify_one();
  done.get();
}

GC_ms_entry* MarkCustom(GC_word* cell, GC_ms_entry* top, GC_ms_entry* limit, GC_word /*unused*/) {
  auto* object = reinterpret_cast<Object*>(cell);
  // It may be a free cell, or a destroyed object that a stale word points to.
  if (!object->Has(header::kValid)) return top;
  ForEachSlot(object, LayoutOf(object), [&](Object** slot) {
    top = GC_MARK_AND_PUSH(static_cast<void*>(*slot), top, limit, reinterpret_cast<void**>(slot));
  });
  return top;
}

void PushRoots() {
  std::vector<uintptr_t>& roots = *instance.roots;
  GC_push_all_eager(roots.data(), roots.data() + roots.size());
}

void ForgetInheritedSettings() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("GC_")) names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

void Start(unsigned markers) {
  ForgetInheritedSettings();
  GC_set_markers_count(markers);
  // Interior pointers would add a byte to every object. Stack words count as such regardless.
  GC_set_all_interior_pointers(0);
  GC_set_no_dls(1);
  GC_set_dont_precollect(1);
  GC_set_warn_proc(GC_ignore_warn_proc);
  GC_INIT();
  GC_disable();
  GC_clear_roots();
  GC_allow_register_threads();
  GC_start_mark_threads();
  GC_set_push_other_roots(PushRoots);
  GC_set_on_collection_event([](GC_EventType event) {
    if (event == GC_EVENT_MARK_END) (*instance.after_marking)();
  });
  instance.kinds[Layout::kCustom] = static_cast<int>(
      GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(MarkCustom), 0), 0, 1));
}

}  // namespace

BoehmRuntime::BoehmRuntime(unsigned markers) {
  if (kThreadSanitizer) throw Unsupported("Boehm GC does not work under ThreadSanitizer");
  if (instance.taken.exchange(true)) throw Unsupported("a process can have only one Boehm heap");
  if (std::exchange(instance.started, true)) {
    std::vector<uintptr_t> no_roots;
    Collect(no_roots, [] {});
  } else {
    OnBoehmThread([&] { Start(markers); });
  }
}

BoehmRuntime::~BoehmRuntime() { instance.taken = false; }

void BoehmRuntime::SetSize(size_t ceiling, bool reserve, bool touch) {
  const size_t present = GC_get_heap_size() + GC_get_unmapped_bytes();
  GC_set_max_heap_size(std::max(ceiling, present));
  if (!reserve || ceiling < present + kBoehmPage) return;
  const size_t more = (ceiling - present) / kBoehmPage * kBoehmPage;
  if (GC_expand_hp(more) == 0) {
    throw OutOfMemory("out of memory: the system refused Boehm GC " + FormatBytes(more));
  }
  // Boehm does not say where its heap is. A pointer-free object that nearly fills it does.
  constexpr size_t kMargin = 64 * kKiB;
  if (more <= 2 * kMargin) return;
  void* probe = GC_malloc_atomic_ignore_off_page(more - kMargin);
  if (probe == nullptr) return;
  const Range pages = {AddressOf(probe), AddressOf(probe) + more - kMargin};
  UseHugePages(pages);
  if (touch) TouchPages(pages);
  GC_free(probe);
}

void* BoehmRuntime::AllocateOne(size_t size, Layout::Contents contents) {
  return GC_malloc_kind(size, instance.kinds[contents]);
}

void* BoehmRuntime::AllocateBatch(size_t size, Layout::Contents contents) {
  void* list = nullptr;
  GC_generic_malloc_many(RoundUp(size, GC_GRANULE_BYTES), instance.kinds[contents], &list);
  return list;
}

void BoehmRuntime::AddEndsOfArrays(std::vector<uintptr_t>& roots) {
  for (size_t index = 0, given = roots.size(); index < given; ++index) {
    auto* before = static_cast<Object*>(GC_base(At(roots[index] - 1)));
    if (before != nullptr && before->Has(header::kValid) && IsShape(before->shape_id()) &&
        LayoutOf(before).Is(Layout::kEndsInArray)) {
      roots.push_back(AddressOf(before));
    }
  }
}

void BoehmRuntime::Collect(std::vector<uintptr_t>& roots, absl::FunctionRef<void()> after_marking) {
  instance.roots = &roots;
  instance.after_marking = &after_marking;
  OnBoehmThread([] {
    ScrubStack();
    GC_enable();
    GC_gcollect();
    GC_disable();
  });
  instance.after_marking = nullptr;
  instance.roots = nullptr;
}

size_t BoehmRuntime::UsedBytes() {
  const size_t free_bytes = GC_get_free_bytes();
  const size_t size = GC_get_heap_size();
  return size - std::min(size, free_bytes);
}

void BoehmRuntime::ForEachMarked(absl::FunctionRef<void(Object*, size_t)> visit) {
  GC_enumerate_reachable_objects_inner(
      [](void* cell, size_t size, void* visitor) {
        (*static_cast<decltype(visit)*>(visitor))(static_cast<Object*>(cell), size);
      },
      &visit);
}

}  // namespace gclab
