"use strict";
// Users' and models' text only ever goes into text nodes.

const PAGE = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function lineOf([kind, who, text]) {
  return element("li", kind, element("b", "", who), element("span", "", text));
}

function aboutOf(item) {
  const pairs = item.about.map(([name, text]) =>
    element("div", "", element("dt", "", name), element("dd", "", text)),
  );
  return element("dl", "set-up", ...pairs);
}

// A list that can be searched, a page at a time. `at` gives the item at a place in a selection.
function showList({ items, noun, at, badges, details }) {
  let selected = items;
  let matching = selected;
  let shown = 0;
  let lastLink = null;

  function row(item) {
    const summary = element(
      "summary",
      "",
      element("span", "prompt", item.prompt),
      element("span", "badges", ...badges(item)),
    );
    const node = element("details", "", summary);
    const fill = () => node.append(aboutOf(item), details(item));
    node.addEventListener("toggle", fill, { once: true });
    return node;
  }

  function showMore() {
    const rows = matching.slice(shown, shown + PAGE).map(row);
    shown += rows.length;
    byId("list").append(...rows);
    byId("more").hidden = shown === matching.length;
    const part = shown < matching.length ? `The first ${shown.toLocaleString("en")} of ` : "";
    byId("count").textContent = `${part}${plural(matching.length, noun)}.`;
    return rows;
  }

  function search() {
    const wanted = byId("search").value.trim().toLowerCase();
    const holds = (text) => text.toLowerCase().includes(wanted);
    matching = selected.filter((each) => holds(each.prompt) || each.about.some(([, t]) => holds(t)));
    shown = 0;
    byId("list").replaceChildren();
    const rows = showMore();
    if (rows.length === 1) rows[0].open = true;
  }

  function follow() {
    const selection = data.selections[/^#cases-(\d+)$/.exec(location.hash)?.[1]];
    const [title, places] = selection ?? [`All ${noun}s`];
    const cases = places && new Set(places.map(at));
    selected = cases ? [...cases] : items;
    byId("cases-title").textContent = title;
    byId("search").value = "";
    byId("all").hidden = !selection;
    byId("back").hidden = !(selection && lastLink);
    search();
    if (location.hash.startsWith("#cases")) {
      byId("cases-title").focus({ preventScroll: true });
      byId("cases").scrollIntoView();
    }
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#cases-']");
    if (!link) return;
    lastLink = link;
    if (link.hash === location.hash) follow();
  });
  addEventListener("hashchange", follow);
  byId("search").addEventListener("input", search);
  byId("more").addEventListener("click", () => showMore()[0].firstChild.focus());
  byId("all").addEventListener("click", () => (location.hash = "cases"));
  byId("back").addEventListener("click", () => lastLink.focus());
  follow();
}
