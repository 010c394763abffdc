#include "harness/results/dataset.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "harness/running/run_order.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// A label is the name and then what the stored label adds to it.
std::string Relabel(const Json& run, const char* name, const char* label, char separator) {
  std::string stored = TextOf(run, label);
  const std::string plain = TextOf(run, name);
  if (stored.starts_with(plain)) return stored;
  return plain + stored.substr(std::min(stored.find(separator), stored.size()));
}

void CheckAlike(const Json& one, const Json& other, const char* field, const std::string& scope) {
  if (FieldOf(one, field) == FieldOf(other, field)) return;
  throw UsageError(absl::StrCat("cannot combine ", scope, " that differ in ", field, ": ",
                                Dump(FieldOf(one, field)), " and ", Dump(FieldOf(other, field)),
                                "; `gclab diff` compares separate results"));
}

// Orders "rate=9000" before "rate=10000".
struct NaturalOrder {
  bool operator()(const std::string& left, const std::string& right) const {
    return strverscmp(left.c_str(), right.c_str()) < 0;
  }
};

}  // namespace

const Json& FieldOf(const Json& run, std::string_view path) {
  static const Json missing;
  const size_t dot = path.find('.');
  const auto found = run.find(path.substr(0, dot));
  if (found == run.end()) return missing;
  return dot == std::string_view::npos ? *found : FieldOf(*found, path.substr(dot + 1));
}

double NumberOf(const Json& run, std::string_view path) {
  const Json& field = FieldOf(run, path);
  return field.is_number() ? field.get<double>() : kUnknown;
}

std::string TextOf(const Json& run, std::string_view path) {
  const Json& field = FieldOf(run, path);
  if (field.is_null()) return "";
  return field.is_string() ? field.get<std::string>() : Dump(field);
}

std::string VariantOf(const Json& run) { return Relabel(run, "workload", "variant", ' '); }
std::string SeriesOf(const Json& run) { return Relabel(run, "collector", "series", ':'); }

Metric FieldMetric(std::string path) {
  return [path = std::move(path)](const Json& run) { return NumberOf(run, path); };
}

std::vector<double> Cell::Values(const Metric& metric) const {
  std::vector<double> values;
  for (const Json* run : ok) {
    if (const double value = metric(*run); std::isfinite(value)) values.push_back(value);
  }
  return values;
}

bool Cell::Broken() const {
  return std::ranges::any_of(runs, [](const Json* run) {
    return (*run)["outcome"] == "wrong" || (*run)["outcome"] == "crash";
  });
}

std::string Cell::Outcomes() const {
  std::map<std::string, int> counts;
  for (const Json* run : runs) ++counts[TextOf(*run, "outcome")];
  if (counts.size() == 1) return counts.begin()->first;
  return absl::StrJoin(counts, ", ", [](std::string* text, const auto& entry) {
    absl::StrAppend(text, entry.second, " ", entry.first);
  });
}

std::string Cell::HeapLabel() const {
  const double factor = NumberOf(*runs.front(), "heap_factor");
  return HeapSize{heap_bytes, factor > 0 ? factor : 0}.Spell();
}

const Cell* Case::Find(const std::string& series, size_t heap_bytes) const {
  const auto found = std::ranges::find_if(cells, [&](const Cell& cell) {
    return cell.heap_bytes == heap_bytes && cell.series == series;
  });
  return found == cells.end() ? nullptr : &*found;
}

bool Case::open_loop() const {
  return std::ranges::any_of(cells, [](const Cell& cell) {
    return !cell.ok.empty() && !FieldOf(*cell.ok.front(), "open_loop").is_null();
  });
}

Dataset::Dataset(const std::vector<Json>& all) : runs(all) {
  using Cells = std::map<size_t, std::map<std::string, Cell, NaturalOrder>>;
  std::map<std::string, std::map<std::pair<unsigned, std::string>, Cells>, NaturalOrder> grouped;
  std::map<std::string, bool, NaturalOrder> is_ranked;
  for (const Json& run : runs) {
    CheckAlike(runs.front(), run, "build.hash", "runs");
    const auto heap = run["heap_bytes"].get<size_t>();
    const std::string name = SeriesOf(run);
    Cell& cell = grouped[VariantOf(run)][{run["threads"], TextOf(run, "machine.id")}][heap][name];
    cell.series = name;
    cell.heap_bytes = heap;
    cell.runs.push_back(&run);
    if (run["outcome"] == "ok") cell.ok.push_back(&run);
    is_ranked[name] = FieldOf(run, "ranked") != false;
  }
  for (const auto& [name, counts] : is_ranked) {
    series.push_back(name);
    if (counts) ranked.push_back(name);
  }
  for (auto& [variant, settings] : grouped) {
    for (auto& [key, by_heap] : settings) {
      const auto& [threads, machine] = key;
      Case& added = cases.emplace_back();
      added.variant = variant;
      added.threads = threads;
      added.label = CaseLabel(variant, threads);
      if (std::ranges::count(settings, added.threads,
                             [](const auto& entry) { return entry.first.first; }) > 1) {
        added.label += ", machine " + machine.substr(0, 6);
      }
      for (auto& [heap, by_series] : by_heap) {
        added.heaps.push_back(heap);
        for (auto& entry : by_series) added.cells.push_back(std::move(entry.second));
      }
      for (const Cell& cell : added.cells) {
        for (const Json* run : cell.runs) {
          for (const char* field :
               {"seed", "gc_threads", "verify", "stress", "plugins", "input_hash"}) {
            CheckAlike(added.any_run(), *run, field, "runs of " + added.label);
          }
        }
      }
    }
  }
}

}  // namespace gclab
