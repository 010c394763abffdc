#include "harness/report/document.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "harness/json.h"

namespace gclab {
namespace {

std::string MarkdownText(const std::string& text) {
  std::string escaped;
  for (const char letter : OneLine(text)) {
    if (std::string_view("\\`*_[]|#~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return absl::StrReplaceAll(escaped, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string LatexText(const std::string& text) {
  return absl::StrReplaceAll(OneLine(text), {{"\\", "\\textbackslash{}"},
                                             {"~", "\\textasciitilde{}"},
                                             {"^", "\\textasciicircum{}"},
                                             {"<", "\\textless{}"},
                                             {">", "\\textgreater{}"},
                                             {"|", "\\textbar{}"},
                                             {"&", "\\&"},
                                             {"%", "\\%"},
                                             {"$", "\\$"},
                                             {"#", "\\#"},
                                             {"_", "\\_"},
                                             {"{", "\\{"},
                                             {"}", "\\}"},
                                             {"[", "{[}"},
                                             {"*", "{*}"}});
}

template <class Escape>
std::string Row(const std::vector<std::string>& cells, const char* separator, Escape escape) {
  return absl::StrJoin(cells, separator,
                       [&](std::string* row, const std::string& cell) { *row += escape(cell); });
}

struct MarkdownWriter {
  std::string operator()(const std::string& paragraph) const {
    return MarkdownText(paragraph) + "\n";
  }
  std::string operator()(const Bullets& bullets) const {
    return "- " + Row(bullets, "\n- ", MarkdownText) + "\n";
  }

  std::string operator()(const Table& table) const {
    std::string text =
        MarkdownText(table.caption) + "\n\n| " + Row(table.header, " | ", MarkdownText) + " |\n|";
    for (size_t column = 0; column < table.header.size(); ++column)
      text += IsNumeric(table, column) ? "--:|" : "---|";
    for (const auto& row : table.rows)
      absl::StrAppend(&text, "\n| ", Row(row, " | ", MarkdownText), " |");
    return text + "\n";
  }

  std::string operator()(const Gallery& gallery) const {
    return absl::StrJoin(gallery, "\n", [](std::string* text, const Picture& picture) {
      absl::StrAppend(text, "![", picture.name, "](figures/", picture.name, ".svg)\n\n",
                      MarkdownText(picture.caption), "\n");
    });
  }
};

}  // namespace

std::string OneLine(const std::string& text) {
  const bool ascii =
      std::ranges::all_of(text, [](unsigned char byte) { return absl::ascii_isascii(byte); });
  std::string line = ascii ? text : Json::parse(Dump(text)).get<std::string>();
  std::ranges::replace_if(line, [](unsigned char byte) { return absl::ascii_iscntrl(byte); }, ' ');
  return line;
}

bool IsNumeric(const Table& table, size_t column) {
  int balance = 0;
  for (const auto& row : table.rows) {
    const std::string& cell = row[column];
    if (!cell.empty())
      balance += std::string_view("0123456789+-").find(cell[0]) != std::string_view::npos ? 1 : -1;
  }
  return balance > 0;
}

std::string Counted(size_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Figures(double value) {
  if (!std::isfinite(value)) return "";
  const int magnitude = value == 0 ? 2 : static_cast<int>(std::floor(std::log10(std::abs(value))));
  return absl::StrFormat("%.*f", std::clamp(2 - magnitude, 0, 9), value);
}

std::string WithInterval(const Estimate& estimate, const std::string& unit) {
  if (!estimate.known()) return "";
  std::string value = Figures(estimate.value) + unit;
  if (!estimate.has_interval()) return value;
  return absl::StrCat(value, " (", Figures(std::max(estimate.low, 0.0)), " to ",
                      Figures(estimate.high), ")");
}

std::string Markdown(const Document& document) {
  std::string text =
      "# " + MarkdownText(document.title) + "\n\n" + MarkdownText(document.subtitle) + "\n";
  for (const Section& section : document.sections) {
    absl::StrAppend(&text, section.folded ? "\n### " : "\n## ", MarkdownText(section.heading),
                    "\n");
    for (const Block& block : section.blocks)
      absl::StrAppend(&text, "\n", std::visit(MarkdownWriter(), block));
  }
  return text;
}

std::string Latex(const Table& table) {
  std::string text =
      "% " + OneLine(table.caption) + "\n% Needs \\usepackage{booktabs}.\n\\begin{tabular}{";
  for (size_t column = 0; column < table.header.size(); ++column)
    text += IsNumeric(table, column) ? 'r' : 'l';
  absl::StrAppend(&text, "}\n\\toprule\n", Row(table.header, " & ", LatexText),
                  " \\\\\n\\midrule\n");
  for (const auto& row : table.rows) absl::StrAppend(&text, Row(row, " & ", LatexText), " \\\\\n");
  return text + "\\bottomrule\n\\end{tabular}\n";
}

std::string PlainText(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (size_t column = 0; column < table.header.size(); ++column) {
    size_t width = table.header[column].size();
    for (const auto& row : table.rows) width = std::max(width, row[column].size());
    const int padded = static_cast<int>(width) * (IsNumeric(table, column) ? 1 : -1);
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string& cell = line == 0 ? table.header[column] : table.rows[line - 1][column];
      absl::StrAppendFormat(&lines[line], "%*s  ", padded, OneLine(cell));
    }
  }
  for (std::string& line : lines) absl::StripTrailingAsciiWhitespace(&line);
  return absl::StrJoin(lines, "\n") + "\n";
}

std::string CsvLine(const std::vector<std::string>& fields) {
  return Row(fields, ",",
             [](const std::string& field) {
               std::string text = OneLine(field);
               const size_t first = text.find_first_not_of(' ');
               double number = 0;
               if (first != std::string::npos &&
                   std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
                   !absl::SimpleAtod(text, &number)) {
                 text.insert(0, "'");
               }
               if (text.find_first_of(",\";") == std::string::npos) return text;
               return "\"" + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + "\"";
             }) +
         "\n";
}

}  // namespace gclab
