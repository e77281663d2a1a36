// Each table as CSV, as it is shown and sorted. The file is the one that exports.py writes.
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

// The page holds its larger data gzipped, and in Base64.
function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function addDownload(figure, textContent, ending, address) {
  const button = Object.assign(document.createElement("button"), { textContent, className: "downloads" });
  button.addEventListener("click", async () => {
    const download = figure.dataset.name + ending;
    Object.assign(document.createElement("a"), { download, href: await address() }).click();
  });
  figure.querySelector("figcaption").append(" ", button);
}

function addTableDownloads(figure) {
  addDownload(figure, "CSV", "-shown.csv", () => URL.createObjectURL(new Blob([toCsv(figure)])));
  const latex = figure.dataset.latex; // which the explorer's tables lack
  if (latex) addDownload(figure, "LaTeX", ".tex", async () => URL.createObjectURL(await unpacked(latex).blob()));
}

for (const figure of document.querySelectorAll(".chart")) {
  addDownload(figure, "SVG", ".svg", () => figure.querySelector("img").src);
}
