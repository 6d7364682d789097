// The search box, the analogy, the list of results and the legend. Keys are only ever set as text.

const MOST_MATCHES = 50, MOST_LABELS = 500; // that are listed
const $ = (selector) => document.querySelector(selector);
const count = (number) => number.toLocaleString("en");

const space = await Space.unpack($("#data").textContent);
const map = new MapView($("canvas"), space, (row) => (row < 0 ? clear() : choose(row, false)));
const terms = [...document.querySelectorAll("#analogy input")];
const picked = new Map(); // a term's row, where it came from the list: 7 and "7" look alike
let typedIn = $("#search");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function entry(text, label, value, onclick) {
  const swatch = element("i");
  swatch.style.background = colourOf(label, "var(--dots)");
  const button = element("button", swatch, element("bdi", text), element("data", value));
  return Object.assign(button, { onclick, title: text });
}

// Fill the list with [row, number] pairs, and give the map its `marks`.
function present({ status = [], note = [], results = [], pick = choose, ...marks }) {
  const hadFocus = $("#results").contains(document.activeElement);
  $("#status").replaceChildren(...status);
  $("#note").replaceChildren(...note);
  $("#results").replaceChildren(...results.map(([row, value]) => {
    const button = entry(space.keys[row], space.labelOf[row], value, () => pick(row));
    button.onpointerenter = button.onfocus = () => map.hover(row);
    button.onpointerleave = button.onblur = () => map.hover(-1);
    return element("li", button);
  }));
  if (hadFocus) ($("#results button") ?? $("#search")).focus({ preventScroll: true });
  $("aside").scrollTop = 0;
  $("#legend [aria-pressed=true]")?.setAttribute("aria-pressed", false);
  document.body.classList.toggle("answering", results.length > 0);
  Object.assign(map, { marked: [], chosen: [], links: [], hovered: -1 }, marks).redraw();
}

function clear() {
  for (const input of [$("#search"), ...terms]) input.value = "";
  picked.clear();
  present({ note: ["Pick a key to see its nearest by cosine. Drag to move, and scroll to zoom."] });
}

function choose(row, travel = true) {
  const found = space.neighboursOf(row), rows = found.map(([other]) => other);
  const label = space.areClusters ? undefined : space.labels[space.labelOf[row]];
  $("#search").value = space.keys[row];
  present({
    status: ["Nearest to ", element("bdi", space.keys[row])],
    note: label === undefined ? [] : ["Its label: ", element("bdi", label)],
    results: found.map(([other, cosine]) => [other, cosine.toFixed(3)]),
    marked: [row, ...rows], chosen: [row], links: rows.map((other) => [row, other]),
  });
  // No flat map keeps every neighbour close, so the view may leave out the furthest third.
  const gap = (to) => Math.hypot(space.xs[to] - space.xs[row], space.ys[to] - space.ys[row]);
  const nearer = rows.sort((a, b) => gap(a) - gap(b)).slice(0, Math.ceil((rows.length * 2) / 3));
  if (travel) map.camera.show([row, ...nearer]);
}

function listRows(rows, status, pick) {
  const note = rows.length > MOST_MATCHES ? [`The first ${MOST_MATCHES} are listed.`] : [];
  const results = rows.slice(0, MOST_MATCHES).map((row) => [row, ""]);
  present({ status, note, pick, results, marked: rows });
}

function listMatches(text, pick) {
  const { rows } = space.search(text);
  const status = ["No key holds ", "1 key holds "][rows.length];
  listRows(rows, [status ?? `${count(rows.length)} keys hold `, element("bdi", text)], pick);
}

// Answer the analogy if its three terms are keys. If not, offer keys for one that is none.
function ask(input) {
  const rowOf = (term) => (term.value ? space.search(term.value).exact : undefined);
  const rows = terms.map((term) => picked.get(term) ?? rowOf(term));
  const open = terms.filter((_, at) => rows[at] === undefined);
  if (!open.length) return answer(rows);
  const term = open.includes(input) ? input : (open.find((other) => other.value) ?? input);
  if (!term.value) return present({ note: ["Give three keys, such as man, king and woman."] });
  listMatches(term.value, (row) => {
    picked.set(term, row);
    term.value = space.keys[row];
    (open.find((other) => other !== term) ?? term).focus();
    ask(typedIn);
  });
}

function answer(rows) {
  const [a, b, c] = rows, [A, B, C] = rows.map((row) => element("bdi", space.keys[row]));
  const found = space.analogy(a, b, c), answers = found.map(([row]) => row);
  const best = answers.slice(0, 1), chosen = [...rows, ...best];
  $("#search").value = "";
  present({
    status: [B, " \u2212 ", A, " + ", C],
    results: found.map(([row, cosine]) => [row, cosine.toFixed(2)]),
    marked: [...rows, ...answers], chosen, links: [[a, b], ...best.map((row) => [c, row])],
  });
  map.camera.show(chosen);
}

function legendEntry(text, label) {
  const rows = map.byLabel[label + 1];
  const button = entry(text, label, count(rows.length), () => {
    if (button.getAttribute("aria-pressed") === "true") return clear();
    listRows(rows, [element("bdi", text)], choose);
    button.setAttribute("aria-pressed", true);
    map.camera.show(rows);
  });
  button.setAttribute("aria-pressed", false);
  return element("li", button);
}

// Each list is one stop for Tab, and the arrows move within it.
for (const list of [$("#results"), $("#legend")]) {
  list.addEventListener("focusin", ({ target }) => {
    for (const other of list.querySelectorAll("button")) other.tabIndex = other === target ? 0 : -1;
  });
  list.onkeydown = (event) => {
    const { nextSibling, previousSibling } = event.target.parentNode;
    if (event.key === "ArrowDown") nextSibling?.firstChild.focus();
    else if (event.key === "ArrowUp") (previousSibling?.firstChild ?? typedIn).focus();
    else return;
    event.preventDefault();
  };
}

for (const input of [$("#search"), ...terms]) {
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  input.onfocus = () => (typedIn = input).select();
  input.oninput = () => {
    picked.delete(input);
    if (terms.includes(input)) ask(input);
    else if (input.value) listMatches(input.value, choose);
    else clear();
  };
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") return $("#results button")?.focus();
    input.oninput();
    if (!$("#results data")?.textContent) $("#results button")?.click(); // a match, not an answer
  };
}

document.onkeydown = (event) => {
  if (event.key === "Escape") clear();
  if (event.key !== "/" || event.target.tagName === "INPUT") return;
  event.preventDefault();
  $("#search").focus();
};
$("#in").onclick = () => map.camera.move(0, 0, 2);
$("#out").onclick = () => map.camera.move(0, 0, 0.5);
$("#fit").onclick = () => map.camera.show();

function toggleDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  map.redraw();
}
const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => toggleDark(darkness.matches);
darkness.onchange();
$("#theme").onclick = () => toggleDark();

const outOf = (some, all) => (some < all ? `${count(some)} of ${count(all)}` : count(all));
const listed = space.labels.slice(0, MOST_LABELS);
if (space.title) document.title = $("h1").textContent = space.title;
$("#about").textContent = `${outOf(space.keys.length, space.total)} keys, of size ${space.size}`;
$("#legend-title").textContent =
  `${space.areClusters ? "Clusters" : "Labels"} (${outOf(listed.length, space.labels.length)})`;
$("#legend").append(...listed.map(legendEntry));
if (map.byLabel[0].length) $("#legend").append(legendEntry("(no label)", -1));
clear();
