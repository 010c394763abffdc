#pragma once

#include <gmock/gmock.h>

#include <mutex>

#include "harness/validation/gtest.h"
#include "heap/sanitizers.h"

namespace gclab::test {

using Item = Edge<Object>;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Description>
Finding OnlyFinding(const Description& description) {
  const Validation validation = Validate(description);
  EXPECT_EQ(validation.findings.size(), 1U) << validation.Text();
  return validation.findings.empty() ? Finding() : validation.findings.front();
}

// Sanitizers replace malloc, and take some of these faults for their own.
class BrokenScannerTest : public testing::Test {
  void SetUp() override {
    if (kAddressSanitizer || kThreadSanitizer) GTEST_SKIP();
  }
};

#define EXPECT_NAMED(id, ...)                         \
  {                                                   \
    const Finding found = OnlyFinding(__VA_ARGS__);   \
    EXPECT_EQ(IdOf(found.fault), id) << found.Text(); \
  }

// A stack whose scanner, and whose way of pushing and popping, each test replaces.
struct Stack : Object {
  explicit Stack(Birth birth) : Object(birth) {}

  void Push(Mutator& m, const Local<Object>& item) {
    Edit edit(m, this);
    items.push_back(edit.Add(item));
  }
  Local<Object> Pop(Mutator& m) {
    Edit edit(m, this);
    auto item = m.Hold(items.back());
    edit.Remove(item);
    items.pop_back();
    return item;
  }

  std::vector<Item> items;
  Object* cached = nullptr;
  uintptr_t number = 0;
  std::mutex mutex;
};

template <auto kScan>
struct Scanned : Stack {
  using Stack::Stack;
  void Scan(Scanner& scanner) { kScan(static_cast<Stack&>(*this), scanner); }
};

inline void ScanAll(Stack& stack, Scanner& scanner) { Trace(scanner, stack.items); }

}  // namespace gclab::test
