#include "harness/report/report.h"

#include <iostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "harness/files.h"
#include "harness/report/data_files.h"
#include "harness/report/figures.h"
#include "harness/report/tables.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

const Bullets& MethodNotes() {
  static const Bullets notes = {
      "Each run is a fresh process in a fixed budget, the same bytes for every collector. Runs are "
      "shuffled and interleaved, and each checksum is checked.",
      "The sample is a process. Means have Student's t intervals; ratios have intervals from a "
      "seeded bootstrap.",
      "A pause runs from the request to stop until the release. A stall is collector work or "
      "waiting on one mutator alone, such as a minor collection or a cascade of releases.",
      "Tail latency is the 99.9th percentile, or the highest with ten samples beyond it. It is "
      "metered over 100 ms, which charges a pause to the requests that would have queued behind "
      "it; in an open loop it runs from each planned start.",
      "Lower-bound overhead is a cell's time over the least that any cell of its workload took "
      "outside explicit collector work.",
      "Each figure is also in figures/, as SVG and PDF with its data and script, and each table in "
      "tables/, as LaTeX."};
  return notes;
}

Document Compose(const StoredResults& results, const Dataset& data, const Conclusions& conclusions,
                 PlotFolder& plots) {
  const Styles styles(data);
  const auto gallery_of = [&](std::vector<Plot> all) {
    Gallery gallery;
    for (Plot& plot : all) plots.Add(std::move(plot), gallery);
    return gallery;
  };
  const std::string cpu = TextOf(data.runs.front(), "machine.cpu");
  Document document = {
      results.title.empty() ? "Garbage collector comparison" : results.title,
      absl::StrCat("gclab: ", data.runs.size(), " runs", cpu.empty() ? "" : " on ", cpu, ".")};
  std::vector<Section>& sections = document.sections;
  sections.push_back({"Conclusions",
                      {conclusions.findings, conclusions.RankedTable(),
                       gallery_of(HeadlinePlots(conclusions, styles))}});
  if (!conclusions.warnings.empty()) sections.push_back({"Cautions", {conclusions.warnings}});
  if (Gallery swept = gallery_of(SweepPlots(data, styles)); !swept.empty())
    sections.push_back({"Scaling and options", {swept}});
  sections.push_back({"Each workload"});
  for (const Case& group : data.cases) {
    sections.push_back(
        {group.label,
         {gallery_of(CasePlots(data, group, styles)), ResultsTable(group), LatencyTable(group)},
         /*folded=*/true});
  }
  sections.push_back({"Outcomes and heaps",
                      {OutcomeGrid(data), FailureTable(data), MinHeapTable(data, results.min_heaps),
                       WorkloadTable(data)}});
  sections.push_back(
      {"Method and provenance", {MethodNotes(), ProvenanceTable(data, results.command)}});
  for (Section& section : sections) {
    std::erase_if(section.blocks, [](const Block& block) {
      return std::holds_alternative<Table>(block) && std::get<Table>(block).rows.empty();
    });
  }
  return document;
}

void WriteLatexTables(const Document& document, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::set<std::string> names;
  for (const Section& section : document.sections) {
    for (const Block& block : section.blocks) {
      if (const auto* table = std::get_if<Table>(&block))
        WriteFile(folder / (UniqueSlug(table->name, names) + ".tex"), Latex(*table));
    }
  }
}

}  // namespace

WrittenReport WriteReport(const StoredResults& results, const std::filesystem::path& folder) try {
  const Dataset data(results.runs);
  const Conclusions conclusions(data, results.min_heaps);
  PlotFolder plots(folder / "figures");
  WriteFile(folder / "runs.csv", RunsCsv(data));
  WriteFile(folder / "benchmark.json", BenchmarkJson(data));
  const Document document = Compose(results, data, conclusions, plots);
  if (const std::string problem = plots.Draw(); !problem.empty())
    std::cerr << "gclab: " << problem << '\n';
  WriteLatexTables(document, folder / "tables");
  WriteFile(folder / "report.md", Markdown(document));
  const std::filesystem::path page = folder / "report.html";
  WriteFile(page, Html(document, folder / "figures"));

  const Table ranking = conclusions.RankedTable();
  WrittenReport report = {absl::StrCat("\n", OneLine(ranking.caption), "\n\n", PlainText(ranking)),
                          conclusions.ToJson()};
  for (const Bullets* lines : {&conclusions.findings, &conclusions.warnings}) {
    if (!lines->empty()) report.text += "\n";
    for (const std::string& line : *lines) report.text += OneLine(line) + "\n";
  }
  absl::StrAppend(&report.text, "\nReport: ", page.string(), "\n");
  report.summary["runs"] = data.runs.size();
  report.summary["report"] = page.string();
  return report;
} catch (const Json::exception& error) {
  throw UsageError(std::string("a stored run has a field of the wrong kind: ") + error.what());
}

void PrintReport(const WrittenReport& report, bool as_json) {
  std::cout << (as_json ? Dump(report.summary) + "\n" : report.text);
}

}  // namespace gclab
