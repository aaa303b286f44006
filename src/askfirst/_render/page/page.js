// Guessing and asking come first, so that they stand side by side.
const armOrder = [...new Set(["guess", "ask", ...Object.keys(data.arms)])];

for (const each of data.cases) each.episodes = [];
for (const episode of data.episodes) data.cases[episode.case].episodes.push(episode);

function badge(arm, episodes) {
  const results = new Set(episodes.map((each) => each.result));
  const passed = episodes.filter((each) => each.result === "passed").length;
  const result = results.size === 1 ? episodes[0].result : `${passed} of ${episodes.length} passed`;
  const asked = episodes.some((each) => each.asked) ? ", asked" : "";
  const kind = results.size === 1 ? result.replace(" ", "-") : "";
  return element("span", `badge ${kind}`, `${data.arms[arm]}: ${result}${asked}`);
}

function conversation(episode, repeated) {
  const run = repeated ? `Run ${episode.repeat + 1} ` : "";
  return element(
    "article",
    "",
    element("h3", "", run, badge(episode.arm, [episode])),
    element("ol", "", ...episode.lines.map(lineOf)),
    element("p", "aside", episode.reason),
  );
}

function details(each) {
  const rank = (episode) => episode.repeat * armOrder.length + armOrder.indexOf(episode.arm);
  const episodes = [...each.episodes].sort((a, b) => rank(a) - rank(b));
  const repeated = episodes.some((episode) => episode.repeat !== episodes[0].repeat);
  return element("div", "arms", ...episodes.map((episode) => conversation(episode, repeated)));
}

function badges(each) {
  const label = each.label ? [element("span", "badge label", each.label)] : [];
  const arms = Object.keys(data.arms)
    .map((arm) => [arm, each.episodes.filter((episode) => episode.arm === arm)])
    .filter(([, episodes]) => episodes.length)
    .map(([arm, episodes]) => badge(arm, episodes));
  return [...label, ...arms];
}

byId("download").addEventListener("click", () => {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([data.csv], { type: "text/csv" }));
  link.download = "episodes.csv";
  link.click();
});
const at = (place) => data.cases[data.episodes[place].case];
showList({ items: data.cases, noun: "request", at, badges, details });
