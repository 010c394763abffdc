// The mark functions of C structs.

#include "harness/validation/tests/scanner_test.h"

namespace gclab::test {
namespace {

// A C struct with a fault that each test chooses.
struct CArray {
  static inline std::string fault;
  static CArray& Of(void* self) { return *static_cast<CArray*>(self); }

  static gclab_type Type(std::string chosen) {
    fault = std::move(chosen);
    return {.name = "array",
            .size = sizeof(CArray),
            .capacity = 0,
            .create = []() -> void* { return new CArray; },
            .destroy = Destroy,
            .insert = Insert,
            .remove = Remove,
            .borrow = [](void* self, gclab_entry entry) { Of(self).parent = entry.element; },
            .change = nullptr,
            .mark = Mark,
            .make_element = [](gclab_value child) { return AddressOf(new gclab_value(child)) | 4; },
            .decode = [](gclab_value value) -> void* {
              return (value & 1) != 0 ? nullptr : At(value & ~4);
            },
            .has_barrier = true,
            .has_lock = true};
  }
  static void Insert(void* self, gclab_entry entry) {
    if (fault == "early-barrier") gclab_barrier(entry.element, 0);
    gclab_safepoint(self);
    if (fault != "racy-scanner") gclab_lock();
    if (fault != "missing-barrier" && fault != "early-barrier") gclab_barrier(entry.element, 0);
    Of(self).items.push_back(fault == "hidden-pointer" ? ~entry.element : entry.element);
    gclab_unlock();
  }
  static gclab_value Remove(void* self, gclab_entry /*entry*/) {
    const gclab_value last = Of(self).items.back();
    gclab_lock();
    gclab_barrier(0, last);
    Of(self).items.pop_back();
    gclab_unlock();
    return last;
  }
  static void Destroy(void* self) {
    if (fault == "half-built") operator delete(Of(self).items.data());
    gclab_safepoint(self);
    if (fault != "half-built") delete &Of(self);
  }
  void MarkFrom(size_t at) const {
    if (at == items.size()) return;
    MarkFrom(at + 1);
    gclab_mark(items[at]);
  }
  static void Mark(void* self) {
    CArray& array = Of(self);
    if (fault == "deep-recursion") return array.MarkFrom(0);
    if (fault == "side-effect") ++array.marks;
    if (fault == "unowned-edge") gclab_mark(array.parent);
    gclab_mark(array.items.size() << 1 | (fault == "not-a-pointer" ? 0 : 1));
    for (size_t at = fault == "wrong-extent" ? 1 : 0;
         at < array.items.size() && fault != "missed-edge"; ++at) {
      const gclab_value item = array.items[at];
      gclab_mark(fault == "skipped-child" ? *At<gclab_value>(item & ~4) : item);
      if (fault == "duplicate-edge") gclab_mark(item);
    }
  }

  std::vector<gclab_value> items;
  gclab_value parent = 0;
  size_t marks = 0;
};

TEST(SoundScannerTest, ACStruct) { EXPECT_TRUE(ScansSoundly(CArray::Type("none"))); }

TEST_F(BrokenScannerTest, CStructs) {
  for (const char* fault :
       {"missed-edge", "skipped-child", "duplicate-edge", "unowned-edge", "not-a-pointer",
        "wrong-extent", "half-built", "hidden-pointer", "missing-barrier", "early-barrier",
        "side-effect", "deep-recursion", "racy-scanner"}) {
    EXPECT_NAMED(fault, CArray::Type(fault));
  }
}

}  // namespace
}  // namespace gclab::test
