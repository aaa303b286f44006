function badges(each) {
  return each.rules.map((rule) => element("span", "badge failed", rule));
}

function details(each) {
  return element("article", "", element("ol", "", ...each.lines.map(lineOf)));
}

const items = data.conversations;
showList({ items, noun: "conversation", at: (place) => items[place], badges, details });
