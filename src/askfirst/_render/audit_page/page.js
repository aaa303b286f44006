function badges(each) {
  return each.rules.map((rule) => element("span", "badge failed", rule));
}

function details(each) {
  return element("article", "", element("ol", "", ...each.lines.map(lineOf)));
}

const items = data.conversations;
const at = (place) => items[place];
showList({ items, noun: "flagged conversation", at, badges, details });
