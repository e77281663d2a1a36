// Each table as it is shown and sorted. The files are those that exports.py and latex.py write.
const textOf = (node) => node.textContent.replaceAll("\u00a0%", " %");
const cellsOf = (table) => [...table.rows].map((row) => [...row.cells]);

function toCsv(figure) {
  function field(cell) {
    let text = textOf(cell);
    const isFormula = /^\s*[=+\-@\t\r]/.test(text) && isNaN(text.replace(",", "."));
    if (cell.dataset.n) text = text.replaceAll("−", "-").replace(/,(?=\d)/g, "");
    else if (isFormula) text = `'${text}`;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  const lines = cellsOf(figure.querySelector("table")).map((row) => row.map(field).join(","));
  return `\ufeff${lines.join("\n")}\n`;
}

function escapeLatex(text) {
  const noGlyph = new RegExp(LATEX.noGlyph, "u");
  const code = (char) => `(U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")})`;
  const escaped = (char) => LATEX.commands[char] ?? (noGlyph.test(char) ? code(char) : char);
  return [...text.replace(/\s/g, " ")].map(escaped).join("");
}

function linesOf(cell) {
  const chars = cell.tagName === "TH" ? LATEX.headingChars : LATEX.cellChars;
  return textOf(cell).match(new RegExp(`\\S.{0,${chars - 1}}(?=\\s|$)|\\S{1,${chars}}`, "gu")) ?? [];
}

function latexRow(row, sides, baseline) {
  const cells = row.map((lines, place) => {
    const text = lines.map(escapeLatex).join("\\\\");
    if (lines.length < 2) return text;
    return `\\begin{tabular}[${baseline}]{@{}${sides[place]}@{}}${text}\\end{tabular}`;
  });
  return `${cells.join(" & ")} \\\\\n`;
}

function toLatex(figure) {
  const cells = cellsOf(figure.querySelector("table"));
  const sides = cells[0].map((heading) => (heading.matches(".n") ? "r" : "l")).join("");
  const [head, ...rows] = cells.map((row) => row.map(linesOf));
  const height = (row) => Math.max(1, ...row.map((lines) => lines.length));
  const pages = [[]];
  for (const row of rows) {
    const lines = [head, ...pages.at(-1), row].reduce((sum, each) => sum + height(each), 0);
    if (pages.at(-1).length && lines > LATEX.pageLines) pages.push([]);
    pages.at(-1).push(row);
  }
  const parts = pages.map(
    (page) =>
      "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n" +
      `\\begin{tabular}{${sides}}\n\\toprule\n${latexRow(head, sides, "b")}\\midrule\n` +
      `${page.map((row) => latexRow(row, sides, "t")).join("")}\\bottomrule\n\\end{tabular}}`,
  );
  const caption = escapeLatex(textOf(figure.querySelector(".caption")));
  const title = `\\caption{${caption}}\\label{tab:${figure.dataset.name}}`;
  if (parts.length === 1) return `\\begin{table}\\centering\\small\\sloppy\n${title}\n${parts[0]}\n\\end{table}\n`;
  const body = parts.map((part) => `${part} \\\\[2ex]\n`).join("");
  return `{\\small\\sloppy\\begin{longtable}{@{}c@{}}\n${title} \\endfirsthead\n${body}\\end{longtable}}\n`;
}

function addDownload(figure, textContent, ending, address) {
  const button = Object.assign(document.createElement("button"), { textContent, className: "downloads" });
  button.addEventListener("click", () => {
    const download = figure.dataset.name + ending;
    Object.assign(document.createElement("a"), { download, href: address() }).click();
  });
  figure.querySelector("figcaption").append(" ", button);
}

function addTableDownloads(figure) {
  const addressOf = (write) => () => URL.createObjectURL(new Blob([write(figure)]));
  addDownload(figure, "CSV", "-shown.csv", addressOf(toCsv));
  addDownload(figure, "LaTeX", ".tex", addressOf(toLatex));
}

for (const figure of document.querySelectorAll(".chart")) {
  addDownload(figure, "SVG", ".svg", () => figure.querySelector("img").src);
}
