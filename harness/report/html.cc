// A document as one page that needs no other file, script or network.

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "harness/files.h"
#include "harness/report/document.h"
#include "heap/bytes.h"

namespace gclab {
namespace {

constexpr const char* kStyle = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#1c1c1c;background:#fff;max-width:78rem;margin:2rem auto;padding:0 1.5rem}
h1{font-size:1.7rem;margin-bottom:0}h2{font-size:1.25rem;margin-top:2.2rem;border-bottom:1px solid #ccc}
.subtitle,figcaption,caption{color:#555}p,li{max-width:62rem}li{margin:.3rem 0}
nav a{margin-right:1.2rem}a{color:#0060a0}
summary{font-weight:600;font-size:1.05rem;padding:.45rem 0;cursor:pointer}details{border-bottom:1px solid #e4e4e4}
.scroll{overflow-x:auto;margin:1rem 0}
table{border-collapse:collapse;font-size:.88rem;font-variant-numeric:tabular-nums}
caption{text-align:left;padding-bottom:.4rem}
th,td{padding:.25rem .7rem;text-align:left;vertical-align:top}th{border-bottom:1px solid #444;vertical-align:bottom}
tbody tr:nth-child(even){background:#f4f5f6}.n{text-align:right}td.n{white-space:nowrap}
.gallery{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(30rem,100%),1fr));gap:1.2rem 2rem}
figure{margin:0}figure svg,figure img{width:100%;height:auto}figcaption{font-size:.85rem}
)";

// With more figures than this holds, the rest are linked, so that the page still opens quickly.
constexpr size_t kMaxInlineBytes = 7 * kMiB;

std::string HtmlText(const std::string& text) {
  return absl::StrReplaceAll(
      OneLine(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

class HtmlWriter {
 public:
  explicit HtmlWriter(std::filesystem::path figures) : figures_(std::move(figures)) {}

  void operator()(const std::string& paragraph) {
    absl::StrAppend(&page, "<p>", HtmlText(paragraph), "</p>\n");
  }

  void operator()(const Bullets& bullets) {
    page += "<ul>\n";
    for (const std::string& bullet : bullets)
      absl::StrAppend(&page, "<li>", HtmlText(bullet), "</li>\n");
    page += "</ul>\n";
  }

  void operator()(const Table& table) {
    std::vector<const char*> classes(table.header.size());
    for (size_t column = 0; column < classes.size(); ++column)
      classes[column] = IsNumeric(table, column) ? " class=n>" : ">";
    const auto add_row = [&](const char* tag, const std::vector<std::string>& cells) {
      page += "<tr>";
      for (size_t column = 0; column < cells.size(); ++column) {
        absl::StrAppend(&page, "<", tag, classes[column], HtmlText(cells[column]), "</", tag, ">");
      }
      page += "</tr>\n";
    };
    absl::StrAppend(&page, "<div class=scroll><table><caption>", HtmlText(table.caption),
                    "</caption><thead>");
    add_row("th", table.header);
    page += "</thead><tbody>\n";
    for (const auto& row : table.rows) add_row("td", row);
    page += "</tbody></table></div>\n";
  }

  void operator()(const Gallery& gallery) {
    page += "<div class=gallery>\n";
    for (const Picture& picture : gallery) {
      absl::StrAppend(&page, "<figure>", Drawing(picture.name), "<figcaption>",
                      HtmlText(picture.caption), "</figcaption></figure>\n");
    }
    page += "</div>\n";
  }

  std::string page;

 private:
  std::string Drawing(const std::string& name) const {
    const std::filesystem::path file = figures_ / (name + ".svg");
    const std::string svg = std::filesystem::exists(file) ? ReadFile(file) : "";
    const size_t start = svg.find("<svg");
    if (start == std::string::npos) return "<p>This figure could not be drawn.</p>";
    if (page.size() > kMaxInlineBytes) {
      return absl::StrCat("<img loading=lazy alt=\"", name, "\" src=\"figures/", name, ".svg\">");
    }
    return absl::StrReplaceAll(svg.substr(start), {{"\t", " "}, {"<title>Gnuplot</title>", ""}});
  }

  std::filesystem::path figures_;
};

}  // namespace

std::string Html(const Document& document, const std::string& figures) {
  HtmlWriter writer(figures);
  std::string& page = writer.page;
  absl::StrAppend(&page, "<!DOCTYPE html>\n<html lang=en>\n<head><meta charset=utf-8>",
                  "<meta name=viewport content=\"width=device-width,initial-scale=1\"><title>",
                  HtmlText(document.title), "</title><style>", kStyle,
                  "</style></head>\n<body>\n<h1>", HtmlText(document.title),
                  "</h1>\n<p class=subtitle>", HtmlText(document.subtitle), "</p>\n<nav>");
  for (size_t index = 0; index < document.sections.size(); ++index) {
    const Section& section = document.sections[index];
    if (!section.folded)
      absl::StrAppend(&page, "<a href=\"#s", index, "\">", HtmlText(section.heading), "</a>");
  }
  page += "</nav>\n";
  for (size_t index = 0; index < document.sections.size(); ++index) {
    const Section& section = document.sections[index];
    if (section.folded) {
      const bool first = !document.sections[index - 1].folded;
      absl::StrAppend(&page, first ? "<details open>" : "<details>", "<summary>",
                      HtmlText(section.heading), "</summary>\n");
    } else {
      absl::StrAppend(&page, "<h2 id=s", index, ">", HtmlText(section.heading), "</h2>\n");
    }
    for (const Block& block : section.blocks) std::visit(writer, block);
    if (section.folded) page += "</details>\n";
  }
  return page + "</body>\n</html>\n";
}

}  // namespace gclab
