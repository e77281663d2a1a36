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

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.title = "Sort by this column";
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth;
  }
});
for (const frame of document.querySelectorAll(".scroll")) {
  const hint = document.createElement("p");
  hint.className = "hint";
  hint.textContent = "Scroll sideways for more columns →";
  frame.before(hint);
  widths.observe(frame);
}

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
