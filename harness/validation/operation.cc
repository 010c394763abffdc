#include "harness/validation/operation.h"

#include <algorithm>
#include <array>
#include <random>

#include "absl/strings/str_format.h"

namespace gclab {
namespace {

using enum Operation::Kind;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  // Dense keys, keys that agree in their low bits, and scattered ones.
  void Restart(size_t pattern) {
    pattern_ = pattern % 4;
    keys_ = 0;
  }
  Operation Make(Operation::Kind kind) {
    const uint32_t number = ++keys_;
    const std::array<uint32_t, 4> keys = {number, number << 7, number << 17,
                                          static_cast<uint32_t>(random_() << 16) | number};
    return {kind, keys[pattern_], static_cast<uint8_t>(random_())};
  }
  void Append(Operations& operations, Operation::Kind kind, size_t count) {
    while (count-- > 0) operations.push_back(Make(kind));
  }
  // Fills, is moved, wraps round, drains, and fills again.
  Operations Tide(size_t height) {
    Operations operations;
    Append(operations, kInsert, height);
    for (const auto kind : {kChange, kFind, kMove, kFind, kBorrow}) Append(operations, kind, 1);
    for (size_t turn = 0; turn < std::min<size_t>(2 * height, 70); ++turn) {
      for (const auto kind : {kRemove, kInsert}) Append(operations, kind, 1);
    }
    Append(operations, kRemove, height);
    for (const auto kind : {kChange, kInsert, kNest, kMove, kRemove}) Append(operations, kind, 1);
    return operations;
  }
  Operations Mixture(size_t length) {
    Operations operations;
    std::discrete_distribution<int> kinds(
        {6.0 + static_cast<double>(random_() % 10), 1, 7, 2, 1, 1, 1});
    while (length-- > 0) operations.push_back(Make(static_cast<Operation::Kind>(kinds(random_))));
    return operations;
  }

 private:
  std::mt19937_64 random_;
  size_t pattern_ = 0;
  uint32_t keys_ = 0;
};

}  // namespace

std::vector<Operations> SequencesFor(const TypeRecipe& recipe, uint64_t seed) {
  constexpr size_t kMixtures = 24;
  Generator generator(seed);
  std::vector<Operations> sequences;
  for (const size_t height : {1, 2, 3, 4, 5, 8, 9, 16, 17, 33, 70, 150}) {
    generator.Restart(sequences.size());
    sequences.push_back(generator.Tide(std::min(height, recipe.capacity)));
  }
  for (size_t index = 0; index < kMixtures; ++index) {
    generator.Restart(index);
    sequences.push_back(generator.Mixture(10 + 8 * index));
  }
  return sequences;
}

Operations LongChainFor(const TypeRecipe& recipe) {
  constexpr uint32_t kLinks = 4096;
  Operations operations;
  for (uint32_t link = 1; link <= kLinks && recipe.capacity >= kLinks; ++link) {
    operations.push_back({kInsert, link, 0});
  }
  return operations;
}

std::vector<std::string> Describe(const Operations& operations) {
  static constexpr std::array kNames = {
      "insert",         "insert another of the type", "remove", "find", "borrow", "change",
      "move everything"};
  constexpr ptrdiff_t kLongRun = 5;
  std::vector<std::string> texts = {"create"};
  for (auto at = operations.begin(); at != operations.end();) {
    const auto run_end = std::find_if(at, operations.end(),
                                      [&](const Operation& next) { return next.kind != at->kind; });
    std::string& text = texts.emplace_back(kNames[at->kind]);
    if (run_end - at >= kLongRun) {
      absl::StrAppendFormat(&text, " x %d", run_end - at);
      at = run_end;
      continue;
    }
    if (at->kind == kInsert) {
      absl::StrAppendFormat(&text, "(key %#x, choice %d)", kPlantedKeys.begin + at->key * kGranule,
                            at->choice);
    } else if (at->kind != kMove && at->choice != 0) {
      absl::StrAppendFormat(&text, "(choice %d)", at->choice);
    }
    ++at;
  }
  return texts;
}

}  // namespace gclab
