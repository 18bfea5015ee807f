"use strict";

// A row of source is [index of the source, index of the row]. Text reaches the page only through textContent.
const ROW_HEIGHT = 18;
const byId = (id) => document.getElementById(id);
const { problems, units, sources } = JSON.parse(byId("data").textContent);
const isSameRow = (one, other) => Boolean(one && other) && one[0] === other[0] && one[1] === other[1];
const problemsByRow = Map.groupBy(problems, (problem) => String(problem.row));
const rowsOfUnit = new Map(units.map((unit) => [unit, new Set(unit.ir.map((line) => String(line[1])))]));
const compiledRows = new Set([...rowsOfUnit.values()].flatMap((rows) => [...rows]));

let unit = units[0];
let chosen = null;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// A list that draws only its visible rows, since a method can have 100,000 instructions.
function list(id, items, rowOf, fill) {
  const box = byId(id);
  const content = box.appendChild(element("div", ""));
  function draw() {
    const first = Math.floor(box.scrollTop / ROW_HEIGHT);
    const visible = items().slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT));
    content.style.height = `${items().length * ROW_HEIGHT}px`;
    content.style.paddingTop = `${visible.length ? first * ROW_HEIGHT : 0}px`;
    content.replaceChildren(...visible.map((item, offset) => {
      const [line, row] = [element("div", "row"), rowOf(item, first + offset)];
      fill(line, item, row);
      line.classList.toggle("chosen", isSameRow(row, chosen));
      line.onclick = () => row && choose(row, id);
      return line;
    }));
  }
  function reveal() {
    const index = items().findIndex((item, index) => isSameRow(rowOf(item, index), chosen));
    content.style.height = `${items().length * ROW_HEIGHT}px`;
    if (index >= 0) box.scrollTop = index * ROW_HEIGHT - box.clientHeight / 3;
  }
  box.addEventListener("scroll", draw);
  addEventListener("resize", draw);
  return { id, draw, reveal };
}

function fillProblem(line, { count, kind, cause, method, location }) {
  line.append(element("span", "gutter", count.toLocaleString("en")), element("span", "kind", kind), cause);
  line.append(element("span", "place", `${method} at ${location}`));
}

function fillSource(line, [number, column, text], row) {
  const found = problemsByRow.get(String(row)) ?? [];
  line.append(element("span", "gutter", column ? `${number}:${column + 1}` : number), text);
  line.title = found.map(({ count, cause }) => `${count.toLocaleString("en")} × ${cause}`).join("\n");
  line.append(element("span", "cause", line.title.replaceAll("\n", "; ")));
  line.classList.toggle("red", found.length > 0);
  line.classList.toggle("compiled", compiledRows.has(String(row)));
}

const lists = [
  list("problems", () => problems, (problem) => problem.row, fillProblem),
  list("source", () => (chosen ? sources[chosen[0]].rows : []), (_, index) => [chosen[0], index], fillSource),
  ...["ir", "asm"].map((id) => list(id, () => unit?.[id] ?? [], (item) => item[1], (line, item) => line.append(item[0]))),
];

// Stays in the same compiled code if that has the row. The list that was clicked does not scroll.
function choose(row, clicked) {
  const hasRow = (candidate) => rowsOfUnit.get(candidate)?.has(String(row));
  if (clicked !== "units" && !hasRow(unit)) unit = units.findLast(hasRow) ?? unit;
  chosen = row;
  byId("units").selectedIndex = units.indexOf(unit);
  byId("path").textContent = sources[row[0]].path;
  for (const id of ["ir", "asm"]) {
    const lines = unit?.[id] ?? [];
    byId(`${id}-count`).textContent = `${lines.filter((line) => isSameRow(line[1], row)).length} of ${lines.length} lines`;
  }
  for (const { id, draw, reveal } of lists) {
    if (id !== clicked && id !== "problems") reveal();
    draw();
  }
}

byId("summary").textContent = problems.length ? `${problems.length}, most frequent first` : "none";
units.forEach(({ title }) => byId("units").append(element("option", "", title)));
byId("units").onchange = ({ target }) => {
  unit = units[target.selectedIndex];
  choose(unit.row, "units");
};
const first = problems[0] ?? unit;
if (first) choose(first.row);
