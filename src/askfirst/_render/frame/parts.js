"use strict";
// What both pages are built from. Users' and models' text only ever goes into text nodes.

const LONG = 800;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(text, onClick) {
  const node = element("button", "screen", text);
  node.addEventListener("click", onClick);
  return node;
}

function link(text, address) {
  return Object.assign(element("a", "screen", text), { href: `#${new URLSearchParams(address)}` });
}

function badge(kind, text) {
  return element("span", `badge ${kind}`, text);
}

function moveFocus(node, options) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus(options);
}

function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function folded(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

// Words in double quotes count as one.
function searchWords() {
  const found = folded(byId("search").value).matchAll(/"([^"]+)"|[^\s"]+/g);
  return [...found].map(([word, quoted]) => quoted ?? word);
}

function lineOf([kind, who, text]) {
  const rest = text.length > 2 * LONG ? text.slice(LONG) : "";
  const isSought = rest && searchWords().some((word) => folded(rest).includes(word));
  const body = element("span", "", rest && !isSought ? `${text.slice(0, LONG)}…` : text);
  const more = button(`Show ${plural(rest.length, "more character")}`, () => {
    body.textContent = text;
    more.remove();
    moveFocus(body, { preventScroll: true });
  });
  return element("li", kind, element("b", "", who), body, rest && !isSought ? more : "");
}

function aboutOf(item) {
  const pairs = item.about.map(([name, text]) =>
    element("div", "", element("dt", "", name), element("dd", "", text)),
  );
  return element("dl", "set-up", ...pairs);
}

function offer(id, count, label) {
  Object.assign(byId(id), { disabled: !count, textContent: label });
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(element("a", ""), { href, download: name }).click();
}
