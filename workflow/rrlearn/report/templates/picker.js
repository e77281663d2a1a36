// Sets any two methods side by side. `PairPicker` in blocks.py describes the data.
function sharedRows(data, a, b) {
  const rows = data.rows.map((name, place) => ({ name, a: a.values[place], b: b.values[place] }));
  const hasBoth = (row) => row.a !== null && row.b !== null;
  const main = rows.slice(0, data.n_main).filter(hasBoth);
  const sign = data.higher_is_better ? -1 : 1;
  return (main.length ? main : rows.filter(hasBoth))
    .map((row) => ({ ...row, ahead: ["A", "tie", "B"][1 + Math.sign(sign * (row.a - row.b))] }))
    .sort((first, second) => sign * (first.a - first.b - (second.a - second.b)));
}

function tally(data, rows, a, b) {
  if (a === b) return "Pick two different methods.";
  if (!rows.length) return `These two methods share no ${data.unit}.`;
  const count = (side) => rows.filter((row) => row.ahead === side).length;
  return (
    `Of ${rows.length} ${rows.length === 1 ? data.unit : data.units}, ` +
    `${a.label} is ahead on ${count("A")}, ${b.label} is ahead on ${count("B")}, ` +
    `and they tie on ${count("tie")}.`
  );
}

function showPair(picker, data) {
  const [a, b] = [...picker.querySelectorAll("select")].map((menu) => data.methods[menu.selectedIndex]);
  const rows = sharedRows(data, a, b);
  picker.querySelector("output").textContent = tally(data, rows, a, b);
  picker.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  const body = picker.querySelector("tbody");
  body.replaceChildren();
  for (const row of rows) {
    const line = body.insertRow();
    line.insertCell().textContent = row.name;
    Object.assign(line.insertCell(), { textContent: row.ahead, className: `ahead-${row.ahead}` });
    for (const value of [row.a, row.b, row.a - row.b]) {
      const textContent = value.toFixed(data.digits).replace("-", "−");
      Object.assign(line.insertCell(), { textContent, className: "n" });
    }
  }
}

const picker = document.getElementById("picker");
if (picker) {
  const data = JSON.parse(picker.dataset.picker);
  picker.addEventListener("change", () => showPair(picker, data));
  showPair(picker, data);
  picker.hidden = false;
}
