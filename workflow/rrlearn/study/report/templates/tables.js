// The page reads without its scripts. This one sorts tables, and marks those that scroll.
const byText = new Intl.Collator("en", { numeric: true }).compare;

// A number may also be text, such as a parameter's value or a class's name.
function numberIn(cell) {
  return parseFloat(cell.dataset.n ?? cell.textContent.replace("−", "-"));
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].sort((first, second) => {
    const cells = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [a, b] = cells.map(numberIn);
    // Cells without a number go last either way.
    const order = isNaN(a) - isNaN(b) || sign * (a - b);
    return order || sign * byText(cells[0].textContent, cells[1].textContent);
  });
  body.append(...rows);
}

const sizes = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const more = [];
    if (target.scrollHeight > target.clientHeight) more.push(`all ${target.firstChild.rows.length - 1} rows ↓`);
    if (target.scrollWidth > target.clientWidth) more.push("more columns →");
    target.previousElementSibling.textContent = more.length ? `Scroll the table for ${more.join(" and ")}` : "";
  }
});

function enliven(figure) {
  for (const heading of figure.querySelectorAll("th")) {
    const button = Object.assign(document.createElement("button"), { title: "Sort by this column" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
  const frame = figure.querySelector(".scroll");
  frame.before(Object.assign(document.createElement("p"), { className: "hint" }));
  sizes.observe(frame);
  addTableDownloads(figure);
}

document.querySelectorAll("figure:has(table)").forEach(enliven);

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
