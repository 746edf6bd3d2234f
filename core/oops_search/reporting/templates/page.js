
// Lists the entries a page at a time, and shows the one that the address names.
// Data reaches the document only as text nodes, never as markup.
"use strict";

const PAGE = 100;
const COLOURS = { solved: "c1", replaced: "c1", word: "c2", uncertain: "c4" };
const PYTHON = /\b(?:(def|return|import|for|while|if|elif|else|in|not|and|or|lambda|break)|\d+)\b/g;

const byId = (id) => document.getElementById(id);
const commas = (number) => number.toLocaleString("en");
const { entries, functions } = JSON.parse(byId("data").textContent);
const byToken = new Map();
entries.forEach((entry, number) => Object.assign(entry, { number, users: [] }));
for (const entry of entries) {
  if (!byToken.has(entry.token)) byToken.set(entry.token, entry);
  for (const used of entry.uses ?? []) entries[used].users.push(entry);
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function link(entry, text = entry.name) {
  const element = make("a", { href: "#" + entry.number, className: COLOURS[entry.kind] }, text);
  element.dataset.entry = entry.number;
  return element;
}

const badge = (entry) => make("span", { className: "badge " + COLOURS[entry.kind] }, entry.kind);
const chips = (items) => make("p", { className: "tokens" }, ...items.flatMap((item) => [item, " "]));
const brief = (entry) => entry.answer ?? entry.program;

// The list

const ORDERS = {
  stored: (entry) => entry.number,
  used: (entry) => -entry.users.length,
  steps: (entry) => -(entry.cost?.[2] ?? -1),
  bits: (entry) => entry.cost?.[0] ?? Number.MAX_VALUE,
};
const SEARCHED = ["name", "kind", "token", "domain", "program", "lesson", "examples", "statement", "answer"];
let current;

function find() {
  const literal = byId("query").value.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(literal.replace(/[\s,]+/g, "[\\s,]+"), "i");
  const key = ORDERS[byId("order").value];
  const found = entries.filter((entry) => SEARCHED.some((field) => pattern.test(entry[field] ?? "")));
  found.sort((a, b) => key(a) - key(b));
  byId("count").textContent = commas(found.length) + " of " + commas(entries.length);
  byId("list").replaceChildren();
  list(found, 0);
}

function list(found, first) {
  for (const entry of found.slice(first, first + PAGE)) {
    const name = make("span", {}, entry.name, entry.kind === "solved" ? "" : badge(entry));
    byId("list").append(make("a", { href: "#" + entry.number }, name, make("code", {}, brief(entry))));
  }
  if (first + PAGE < found.length) {
    const more = make("button", { type: "button" }, "Show more");
    more.onclick = () => (more.remove(), list(found, first + PAGE));
    byId("list").append(more);
  }
  markCurrent();
}

function markCurrent() {
  for (const row of byId("list").children) row.ariaCurrent = row.hash === "#" + current?.number ? "true" : null;
}

// One entry

function tokens(program) {
  const chip = (name) => (byToken.has(name) ? link(byToken.get(name), name) : make("span", {}, name));
  return chips(program.split(" ").filter(Boolean).map(chip));
}

function python(source) {
  const block = make("pre", { className: "python" });
  let done = 0;
  for (const { 0: word, 1: keyword, index } of source.matchAll(PYTHON)) {
    block.append(source.slice(done, index), make("span", { className: keyword ? "keyword" : "number" }, word));
    done = index + word.length;
  }
  block.append(source.slice(done));
  return block;
}

function relatives(others) {
  const rest = others.length - PAGE;
  const more = rest > 0 ? [make("span", {}, "and " + commas(rest) + " more")] : [];
  return chips([...others.slice(0, PAGE).map((other) => link(other)), ...more]);
}

function summary(entry) {
  if (!entry.cost) return entry.type;
  const [bits, candidates, steps, seconds] = entry.cost;
  const facts = [bits && bits + " bits", commas(candidates) + " candidates", commas(steps) + " steps", commas(seconds) + " s"];
  return [entry.domain, ...facts].filter(Boolean).join(" · ");
}

function* parts(entry) {
  const text = (content) => make("pre", { className: "text" }, content);
  const picture = byId("picture-" + entry.number)?.cloneNode(true);
  if (entry.statement !== undefined) {
    yield ["Statement", text(entry.statement)];
    yield ["Answer", text(entry.answer)];
  } else if (entry.examples) {
    yield [commas(entry.size) + " examples", text(entry.examples.replace(/,(?! )/g, ", "))];
  } else if (entry.cost) {
    yield ["Trained", make("p", {}, "up to size " + entry.size)];
  }
  if (entry.program) yield [entry.address ? "Tokens, at address " + entry.address : "Tokens", tokens(entry.program)];
  if (entry.lesson && entry.lesson !== entry.program) yield ["Found as", tokens(entry.lesson)];
  if (entry.frozen?.length) yield ["Frozen programs that it may use", ...entry.frozen.map(tokens)];
  if (entry.python) yield ["Python", python(entry.python.map((part) => functions[part]).join("\n\n\n"))];
  if (entry.why) yield ["Python", make("p", { className: "none" }, entry.why)];
  if (entry.uses) yield ["Builds on", relatives(entry.uses.map((used) => entries[used]))];
  if (entry.users.length) yield ["Used by " + commas(entry.users.length), relatives(entry.users)];
  if (picture) yield ["Picture", Object.assign(picture, { id: "own-picture", hidden: false })];
}

function show(entry) {
  current = entry;
  const panel = byId("entry");
  panel.replaceChildren(make("h3", {}, entry.name, badge(entry)), make("small", {}, summary(entry)));
  for (const [heading, ...content] of parts(entry)) panel.append(make("h4", {}, heading), ...content);
  panel.scrollTop = 0;
  panel.querySelectorAll(".controls").forEach(project);
  markCurrent();
}

function follow() {
  const entry = /^#\d+$/.test(location.hash) && entries[Number(location.hash.slice(1))];
  if (entry) {
    show(entry);
    byId("entry").scrollIntoView({ block: "nearest" });
  }
}

// Figures

function project(controls) {
  const film = controls.previousElementSibling;
  const [button, slider] = controls.children;
  const play = (wanted) => {
    wanted ? film.unpauseAnimations() : film.pauseAnimations();
    button.textContent = wanted ? "Pause" : "Play";
  };
  button.onclick = () => play(film.animationsPaused());
  slider.oninput = () => (play(false), film.setCurrentTime(Math.min(slider.value, slider.max - 1e-3)));
  const timer = setInterval(() => {
    if (!film.isConnected) clearInterval(timer);
    else if (!film.animationsPaused()) slider.value = film.getCurrentTime() % slider.max;
  }, 100);
  play(!matchMedia("(prefers-reduced-motion)").matches);
}

const pointedAt = (event) => entries[event.target.closest("[data-entry]")?.dataset.entry];

document.addEventListener("pointerover", (event) => {
  const [entry, tip] = [pointedAt(event), byId("tip")];
  for (const edge of document.querySelectorAll("[data-ends]")) {
    edge.classList.toggle("lit", edge.dataset.ends.split(" ").includes(String(entry?.number)));
  }
  tip.hidden = !entry;
  if (!entry) return;
  tip.replaceChildren(make("b", {}, entry.name), make("code", {}, brief(entry).slice(0, 200)));
  tip.style.left = 0;
  tip.style.left = Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)) + "px";
  tip.style.top = Math.min(event.clientY + 16, innerHeight - tip.offsetHeight) + "px";
});

document.addEventListener("click", (event) => {
  const entry = pointedAt(event);
  if (!entry || event.ctrlKey || event.metaKey) return;
  byId("tip").hidden = true;
  location.hash = entry.number;
  follow();
});

for (const code of document.querySelectorAll("[data-token]")) {
  const entry = byToken.get(code.textContent);
  if (entry) code.replaceChildren(link(entry));
}
document.querySelectorAll(".controls").forEach(project);
byId("query").oninput = byId("order").onchange = find;
addEventListener("hashchange", follow);
if (entries.length) show(entries.findLast((entry) => entry.cost) ?? entries[0]);
find();
follow();
