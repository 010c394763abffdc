#pragma once

#include <string>
#include <variant>
#include <vector>

#include "harness/statistics/estimate.h"

// A report's content, as plain text throughout. Each format escapes it in its own way.
namespace gclab {

struct Table {
  std::string name = {};  // Of its files.
  std::string caption = {};
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows = {};
};

struct Picture {
  std::string name;
  std::string caption;
};

using Bullets = std::vector<std::string>;
using Gallery = std::vector<Picture>;
using Block = std::variant<std::string, Bullets, Table, Gallery>;

struct Section {
  std::string heading;
  std::vector<Block> blocks = {};
  bool folded = false;  // One of many, under the section before it.
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Section> sections = {};
};

// `figures` is the folder of the pictures' SVG files, which the page takes into itself.
std::string Html(const Document& document, const std::string& figures);
std::string Markdown(const Document& document);
std::string Latex(const Table& table);
std::string PlainText(const Table& table);
// One line of a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe.
std::string CsvLine(const std::vector<std::string>& fields);

// "1 cell", "2 cells".
std::string Counted(size_t count, const char* noun);
// Three significant figures, or a whole number, and never an exponent. Empty if unknown.
std::string Figures(double value);
// "1.23x (1.19 to 1.27)", for what cannot be negative.
std::string WithInterval(const Estimate& estimate, const std::string& unit = "");
// Control characters become spaces, and what is not UTF-8 is replaced.
std::string OneLine(const std::string& text);
// Whether most of a column's entries begin with a digit, so that it is set flush right.
bool IsNumeric(const Table& table, size_t column);

}  // namespace gclab
