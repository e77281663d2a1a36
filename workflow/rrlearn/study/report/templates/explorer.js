// Shows the results that the address names. explorer.py makes the data.
const MAX_MATRIX = 120; // classes. A larger confusion matrix is listed cell by cell.
const PREFIX = "#explorer?";
const form = document.getElementById("choice");
const data = await unpacked(form.getAttribute("data-results")).json();

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const say = (textContent) => make("p", { textContent });
const fixed = (value, digits) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
const number = (value, digits) => (value == null ? "–" : { text: fixed(value, digits), n: value });
const pValue = (p) => (p !== null && p < 0.001 ? { text: "< 0.001", n: p } : number(p, 3));
const resultOf = (dataset, method) => data.results[dataset.name][method.name];
const classesOf = ({ name }) => [...data.classes[name].entries()].sort(([, a], [, b]) => byText(a, b));
const boxesOf = (name) => [...form.querySelectorAll(`input[name=${name}]`)];

// A cell is a text, or has a `text`, a number `n` to sort by, and perhaps `isBest` or a `shade` to 1.
function table(name, caption, headings, rows) {
  const figure = make("figure", {
    innerHTML: `<figcaption><span class="caption"></span></figcaption>
      <div class="scroll" tabindex="0"><table><thead><tr></tr></thead><tbody></tbody></table></div>`,
  });
  figure.dataset.name = name;
  figure.querySelector(".caption").textContent = caption;
  const classes = headings.map((_, place) => (rows.some((row) => row[place].text) ? "n" : ""));
  const heading = (textContent, place) => make("th", { textContent, className: classes[place], scope: "col" });
  figure.querySelector("tr").append(...headings.map(heading));
  for (const row of rows) {
    const line = figure.querySelector("tbody").appendChild(make("tr"));
    row.forEach((cell, place) => {
      const node = line.appendChild(make("td", { textContent: cell.text ?? cell, className: classes[place] }));
      if (cell.text) node.dataset.n = cell.n;
      if (cell.isBest) node.classList.add("good");
      if (cell.shade) node.style.background = `rgb(from var(--bad) r g b / ${0.1 + 0.5 * cell.shade})`;
    });
  }
  enliven(figure);
  return figure;
}

function withBest(cells, metric) {
  const values = cells.filter((cell) => cell.text).map((cell) => cell.n);
  const best = metric.higherIsBetter ? Math.max(...values) : Math.min(...values);
  return cells.map((cell) => (cell.n === best ? { ...cell, isBest: true } : cell));
}

// Each point has a `label`, and the first method's value as `y` and the second's as `x`.
function scatter(points, first, second, metric) {
  const draw = (parent, tag, attributes, textContent = "") => {
    const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return Object.assign(node, { textContent });
  };
  const figure = make("figure");
  const svg = draw(figure, "svg", { class: "scatter", viewBox: "-45 -20 365 360" });
  const values = points.flatMap(({ x, y }) => [x, y]);
  const [low, high] = [Math.min(0, ...values), Math.max(...values) || 1];
  const place = (value) => (300 * (value - low)) / (high - low);
  draw(svg, "path", { d: "M0 0V300H300M0 300L300 0" });
  const step = 10 ** Math.floor(Math.log10((high - low) / 1.2));
  for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) {
    draw(svg, "text", { x: place(tick), y: 314 }, +tick.toPrecision(3));
    draw(svg, "text", { x: -14, y: 304 - place(tick) }, +tick.toPrecision(3));
  }
  draw(svg, "text", { x: 150, y: 333 }, second.label);
  draw(svg, "text", { x: -150, y: -34, transform: "rotate(-90)" }, first.label);
  for (const { label, x, y } of points) {
    const tone = x === y ? "" : y > x === metric.higherIsBetter ? "good" : "bad";
    const point = draw(svg, "g", { class: tone, tabindex: 0 });
    draw(point, "circle", { cx: place(x), cy: 300 - place(y), r: 4 });
    const text = `${label}: ${fixed(y, metric.digits)} against ${fixed(x, metric.digits)}`;
    draw(point, "text", { x: 8, y: -8 }, text);
  }
  const legend = `${metric.label}. Each point is a data set, and names itself when you point at it or tap it.`;
  figure.append(make("figcaption", { textContent: `${legend} It is blue where ${first.label} is ahead.` }));
  return figure;
}

// For each true class, the rows of each predicted class that has any.
function confusionOf(dataset, method) {
  const size = data.classes[dataset.name].length;
  const matrix = Array.from({ length: size }, () => new Map());
  const { steps, counts } = resultOf(dataset, method);
  let place = 0;
  steps.forEach((step, cell) => {
    place += step;
    matrix[Math.floor(place / size)].set(place % size, counts[cell]);
  });
  return matrix;
}

function results({ datasets, methods, metric }) {
  const ran = methods.filter((method) => datasets.some((dataset) => resultOf(dataset, method)));
  if (!ran.length) return [say("Pick a data set, and a method that ran on it.")];
  const cell = (dataset, method, each) => number(resultOf(dataset, method)?.[each.name], each.digits);
  if (datasets.length === 1) {
    const metrics = [...new Set([metric, ...data.metrics])];
    const columns = metrics.map((each) => withBest(ran.map((method) => cell(datasets[0], method, each)), each));
    const rows = ran.map((method, row) => [method.label, ...columns.map((column) => column[row])]);
    const headings = ["Method", ...metrics.map((each) => each.label)];
    return [table("picked-results", `The results on ${datasets[0].label}. The best are blue.`, headings, rows)];
  }
  const cellsOn = (dataset) => withBest(ran.map((method) => cell(dataset, method, metric)), metric);
  const rows = datasets.map((dataset) => [dataset.label, ...cellsOn(dataset)]);
  const headings = ["Data set", ...ran.map((method) => method.label)];
  return [table("picked-results", `${metric.label}, averaged over the repeats. A row's best is blue.`, headings, rows)];
}

function compare({ datasets, first, second, metric }) {
  const valuesOn = (dataset) => [first, second].map((method) => resultOf(dataset, method)?.[metric.name]);
  const shared = datasets.filter((dataset) => !valuesOn(dataset).includes(undefined));
  if (first === second) return [say("Pick two different methods.")];
  if (!shared.length) return [say("On none of the picked data sets do both methods have this metric.")];
  const testOn = (dataset) => data.tests[`${metric.name} ${dataset.name} ${first.name} ${second.name}`];
  const isTested = shared.every(testOn);
  const headings = ["Data set", first.label, second.label, "Difference"];
  let caption = `${metric.label}. The difference is the first method's less the second's.`;
  const rows = shared.map((dataset) => {
    const [a, b] = valuesOn(dataset);
    const [one, other, gap] = [a, b, a - b].map((value) => number(value, metric.digits));
    const row = [dataset.label, ...withBest([one, other], metric), gap];
    if (!isTested) return row;
    const [low, high, p, correctedP, verdict] = testOn(dataset);
    const interval = low === null ? "–" : { text: `[${fixed(low, metric.digits)}, ${fixed(high, metric.digits)}]`, n: low };
    return [...row, interval, pValue(p), verdict, pValue(correctedP)];
  });
  if (isTested) {
    headings.push("90 % interval", "p", "The first is", "Corrected t-test's p");
    caption +=
      " The interval and p are of the first repeat's test rows, or of their groups or periods. The two are " +
      "equivalent if the interval lies within a point of error, or within a tenth of another loss. Otherwise, " +
      "better or worse needs p below 0.05. The corrected t-test also allows for the choice of training rows.";
  }
  const sign = metric.higherIsBetter ? 1 : -1;
  const count = (side) => rows.filter((row) => Math.sign(sign * row[3].n) === side).length;
  const tally = say(
    `Of the ${rows.length} picked data sets, ${first.label} is ahead on ${count(1)}, ${second.label} is ahead on ` +
      `${count(-1)}, and they tie on ${count(0)}. This count tests nothing: some pairs differ by chance alone.`,
  );
  const byDataset = table("picked-comparison", caption, headings, rows);
  if (shared.length === 1) return [byDataset, recalls(shared[0], first, second)];
  const points = rows.map(([label, one, other]) => ({ label, x: other.n, y: one.n }));
  return [tally, scatter(points, first, second, metric), byDataset];
}

function recalls(dataset, first, second) {
  const matrices = [first, second].map((method) => confusionOf(dataset, method));
  const rows = classesOf(dataset).flatMap(([label, name]) => {
    const tested = [...matrices[0][label].values()].reduce((sum, count) => sum + count, 0);
    const [a, b] = matrices.map((matrix) => (100 * (matrix[label].get(label) ?? 0)) / tested);
    return tested ? [[name, number(tested, 0), ...[a, b, a - b].map((value) => number(value, 1))]] : [];
  });
  const caption = "The share of each class's rows that each method finds, in %, on the first repeat.";
  return table("picked-recall", caption, ["Class", "Tested rows", first.label, second.label, "Difference"], rows);
}

function confusion({ on, first }) {
  if (!resultOf(on, first)) return [say(`${first.label} did not run on ${on.label}.`)];
  const classes = data.classes[on.name];
  const matrix = confusionOf(on, first);
  const cells = matrix.flatMap((row, truth) => [...row].map(([predicted, count]) => ({ truth, predicted, count })));
  const caption = `The confusion matrix of ${first.label} on ${on.label}, in tested rows of the first repeat.`;
  if (classes.length > MAX_MATRIX) {
    const rows = cells.map((cell) => [classes[cell.truth], classes[cell.predicted], number(cell.count, 0)]);
    rows.sort((a, b) => byText(a[0], b[0]) || byText(a[1], b[1]));
    return [table("picked-confusion", caption, ["True class", "Predicted class", "Rows"], rows)];
  }
  const most = Math.max(...cells.map((cell) => (cell.truth === cell.predicted ? 1 : cell.count)));
  const sorted = classesOf(on);
  const rows = sorted.map(([truth, name]) => [
    name,
    ...sorted.map(([predicted]) => {
      const count = matrix[truth].get(predicted) ?? 0;
      return { ...number(count, 0), shade: truth === predicted ? 0 : Math.sqrt(count / most) };
    }),
  ]);
  const legend = " A column is a predicted class, and a shaded cell holds mistakes.";
  return [table("picked-confusion", caption + legend, ["True class", ...sorted.map(([, name]) => name)], rows)];
}

// The form writes only the address, and the address alone decides what is shown.
function writeAddress() {
  const choice = new URLSearchParams([...form.querySelectorAll("select")].map((menu) => [menu.name, menu.value]));
  for (const name of ["dataset", "method"]) {
    if (boxesOf(name).every((box) => box.checked === box.defaultChecked)) continue;
    const picked = new FormData(form).getAll(name);
    for (const value of picked.length ? picked : [""]) choice.append(name, value);
  }
  location.hash = PREFIX + choice;
}

function showAddress() {
  const isChosen = location.hash.startsWith(PREFIX);
  const choice = new URLSearchParams(isChosen ? location.hash.slice(PREFIX.length) : "");
  form.reset();
  for (const option of form.querySelectorAll("option")) {
    if (choice.get(option.parentNode.name) === option.value) option.selected = true;
  }
  for (const box of form.querySelectorAll("input")) {
    if (choice.has(box.name)) box.checked = choice.getAll(box.name).includes(box.value);
  }
  const values = new FormData(form);
  const picked = (choices, name) => choices.filter((each) => values.getAll(name).includes(each.name));
  const view = values.get("view");
  for (const control of form.querySelectorAll("[data-views]")) control.hidden = !control.dataset.views.includes(view);
  for (const label of form.querySelectorAll("[data-count]")) {
    label.textContent = `(${values.getAll(label.dataset.count).length} of ${boxesOf(label.dataset.count).length})`;
  }
  const shown = { results, compare, confusion }[view]({
    datasets: picked(data.datasets, "dataset"),
    methods: picked(data.methods, "method"),
    metric: picked(data.metrics, "metric")[0],
    on: picked(data.datasets, "on")[0],
    first: picked(data.methods, "first")[0],
    second: picked(data.methods, "second")[0],
  });
  document.getElementById("chosen").replaceChildren(...shown);
  if (!isChosen) return;
  document.querySelector("nav a[href^='#explorer']").setAttribute("href", location.hash);
  const { top, bottom } = form.parentNode.getBoundingClientRect();
  if (top > innerHeight || bottom < 0) form.parentNode.scrollIntoView();
}

for (const button of form.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    for (const box of boxesOf(button.value)) box.checked = button.name === "all";
    writeAddress();
  });
}
form.addEventListener("change", writeAddress);
addEventListener("hashchange", showAddress);
addEventListener("pageshow", showAddress);
form.hidden = false;
showAddress();
