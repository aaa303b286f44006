// Guessing and asking come first, so that they stand side by side.
const armOrder = [...new Set(["guess", "ask", ...Object.keys(data.arms)])];

for (const each of data.cases) each.episodes = [];
for (const episode of data.episodes) data.cases[episode.case].episodes.push(episode);

function armBadge(arm, episodes) {
  const results = new Set(episodes.map((each) => each.result));
  const passed = episodes.filter((each) => each.result === "passed").length;
  const result = results.size === 1 ? episodes[0].result : `${passed} of ${episodes.length} passed`;
  const asked = episodes.some((each) => each.asked) ? ", asked" : "";
  const kind = results.size === 1 ? result.replace(" ", "-") : "";
  return badge(kind, `${data.arms[arm]}: ${result}${asked}`);
}

function conversation(episode, repeated) {
  const run = repeated ? `Run ${episode.repeat + 1} ` : "";
  return element(
    "article",
    "",
    element("h3", "", run, armBadge(episode.arm, [episode])),
    element("ol", "", ...episode.lines.map(lineOf)),
    element("p", "aside", episode.reason),
  );
}

function details(each) {
  const rank = (episode) => episode.repeat * armOrder.length + armOrder.indexOf(episode.arm);
  const episodes = [...each.episodes].sort((a, b) => rank(a) - rank(b));
  const repeated = episodes.some((episode) => episode.repeat !== episodes[0].repeat);
  const shown = episodes.map((episode) => conversation(episode, repeated));
  return [aboutOf(each), element("div", "arms", ...shown)];
}

function heading(each) {
  const label = each.label ? [badge("label", each.label)] : [];
  const arms = Object.keys(data.arms)
    .map((arm) => [arm, each.episodes.filter((episode) => episode.arm === arm)])
    .filter(([, episodes]) => episodes.length)
    .map(([arm, episodes]) => armBadge(arm, episodes));
  return [element("span", "prompt", each.prompt), element("span", "badges", ...label, ...arms)];
}

function texts(each) {
  const ofRun = (episode) => [episode.reason, ...episode.lines.map(([, , text]) => text)];
  return [[each, () => [each.prompt, ...each.about.map(([, t]) => t), ...each.episodes.flatMap(ofRun)]]];
}

const selections = new Map(Object.entries(data.selections));
selections.set("all", ["All cases", [...data.episodes.keys()], ""]);
const caseAt = (place) => data.cases[data.episodes[place].case];
let listedRuns = [];

function select(address) {
  const selection = selections.get(address.get("list") ?? "all");
  if (!selection) return undefined;
  const [title, places, counts] = selection;
  function count(listed) {
    const cases = new Set(listed);
    listedRuns = places.filter((place) => cases.has(caseAt(place)));
    const runs = plural(listedRuns.length, "run");
    offer("download", listedRuns.length, `Download ${runs} as CSV`);
    const lead = counts && listedRuns.length === places.length ? `${counts} in ` : "";
    return `${lead}${listedRuns.length > cases.size ? `${runs} of ` : ""}${plural(cases.size, "case")}`;
  }
  return { title, items: [...new Set(places.map(caseAt))], count };
}

byId("download").addEventListener("click", () => {
  const [header, ...rows] = data.csv;
  download("episodes.csv", header + listedRuns.map((place) => rows[place]).join(""));
});
showList({ select, heading, details, texts });
