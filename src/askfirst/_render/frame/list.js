// A list that is drawn a page at a time. The address holds the list's name, the filters, the
// search and the open rows, each by a name that lasts when the page is made again.
//
// select(address)        gives {title, items, count(listed)}, or nothing for an unknown list
// heading(item, signal)  and details(item, signal) give a row's nodes. The signal ends with the row
// texts(item)            gives [owner, () => strings] for each part that a search looks in

const PAGE = 50;

function showList({ select, heading, details, texts }) {
  const fields = [...byId("cases").querySelectorAll("[name]")];
  const searchable = new Map();
  let address, listed, count, from, to, rowsEnd, lastLink;

  function matching(items) {
    const holds = (word) => {
      const known = new Map();
      return ([owner, strings]) => {
        if (!searchable.has(owner)) searchable.set(owner, folded(strings().join("\n")));
        if (!known.has(owner)) known.set(owner, searchable.get(owner).includes(word));
        return known.get(owner);
      };
    };
    const tests = searchWords().map(holds);
    return items.filter((item) => tests.every((test) => texts(item).some(test)));
  }

  function remember(how = "replaceState") {
    history[how]({ from, to }, "", address.size ? `#${address}` : location.href.split("#")[0]);
  }

  function row(item) {
    const { signal } = rowsEnd;
    const node = element("details", "", element("summary", "", ...heading(item, signal)));
    const fill = () => node.childNodes.length > 1 || node.append(...details(item, signal));
    node.dataset.id = item.id;
    node.open = address.has("open", item.id) || listed.length === 1;
    if (node.open) fill();
    node.addEventListener("toggle", () => {
      if (node.open) fill();
      if (signal.aborted || listed.length === 1 || node.open === address.has("open", item.id)) return;
      address[node.open ? "append" : "delete"]("open", item.id);
      remember();
    });
    return node;
  }

  function showRange(start, end) {
    [from, to] = [Math.max(start, 0), Math.min(end, listed.length)];
    byId("earlier").hidden = from === 0;
    byId("more").hidden = to === listed.length;
    const ends = [from + 1, to].map((each) => each.toLocaleString("en")).join(" to ");
    byId("count").textContent = `${count}.${to - from < listed.length ? ` Showing ${ends}.` : ""}`;
  }

  function extend(start, end, where) {
    const rows = listed.slice(Math.max(start, 0), end).map(row);
    byId("list")[where](...rows);
    showRange(Math.min(start, from), Math.max(end, to));
    remember();
    rows[0].firstChild.focus();
  }

  function draw(range) {
    for (const each of fields) each.value = address.get(each.name) ?? "";
    // The first release numbered its lists, and a number now says nothing.
    const named = /^cases-\d/.test(address) ? undefined : select(address);
    const selection = named ?? select(new URLSearchParams());
    const wanted = address.getAll("open").at(-1);
    listed = matching(selection.items);
    const place = listed.findIndex((each) => each.id === wanted);
    const isNarrowed = [...address].some(([key, v]) => key === "list" ? v !== "all" : !["open", "at"].includes(key));
    if (wanted && place < 0 && isNarrowed) {
      address = new URLSearchParams({ open: wanted });
      return draw();
    }
    count = selection.count(listed);
    byId("gone").hidden = Boolean(named) && !(wanted && place < 0);
    byId("cases-title").textContent = selection.title;
    byId("all").hidden = !isNarrowed;
    byId("back").hidden = !(isNarrowed && lastLink?.isConnected);
    rowsEnd?.abort();
    rowsEnd = new AbortController();
    const start = Math.max(place - (place % PAGE), 0);
    showRange(range?.from ?? start, Math.max(range?.to ?? 0, start + PAGE));
    byId("list").replaceChildren(...listed.slice(from, to).map(row));
    return byId("list").children[place - from];
  }

  // A place that has been visited has a state, and the browser itself scrolls back to it.
  function follow(visited) {
    address = new URLSearchParams(location.hash.slice(1));
    const [at, isAboutList] = [byId(address.get("at")), address.size > 0];
    const opened = draw(visited);
    remember();
    if (visited || !isAboutList) return;
    (at ?? opened ?? byId("cases")).scrollIntoView();
    moveFocus(at ?? opened?.firstChild ?? byId("cases-title"), { preventScroll: true });
  }

  function narrow({ target }) {
    const isTyping = target.name === "q" && address.has("q");
    for (const key of ["open", "at", target.name]) address.delete(key);
    if (target.value) address.set(target.name, target.value);
    draw();
    remember(isTyping ? "replaceState" : "pushState");
  }

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='#']");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (target.id === "skip") return byId("search").focus();
    lastLink = target;
    history[target.hash === location.hash ? "replaceState" : "pushState"](null, "", target.hash);
    follow();
  });
  addEventListener("popstate", (event) => follow(event.state));
  for (const each of fields) each.addEventListener("input", narrow);
  byId("earlier").addEventListener("click", () => extend(from - PAGE, from, "prepend"));
  byId("more").addEventListener("click", () => extend(to, to + PAGE, "append"));
  byId("back").addEventListener("click", () => lastLink.focus());
  follow(history.state);
}
