for (const each of data.findings) {
  each.conversation = data.conversations[each.conversation];
  (each.conversation.findings ??= []).push(each);
}

const MARKS = { real: ["failed", "Marked real"], wrong: ["passed", "Marked not real"] };
const foundOn = (each) => (each.write ? "writes" : each.tool ? "reads" : "messages");

function fits(each, address) {
  const has = { tool: each.tool, rule: each.rule, on: foundOn(each) };
  return Object.entries(has).every(([name, value]) => (address.get(name) || value) === value);
}

function select(address) {
  if (address.has("list") && address.get("list") !== "all") return undefined;
  const [only, mark] = [new Set(address.getAll("only")), address.get("mark")];
  const items = data.findings.filter(
    (each) =>
      fits(each, address) &&
      (!only.size || only.has(each.id)) &&
      (!mark || mark === (markOf(each).mark || "none")),
  );
  const seen = data.seen.filter((each) => fits(each, address)).reduce((n, e) => n + e.count, 0);
  const isAll = !only.size && !mark && !address.get("q");
  function count(listed) {
    const part = isAll && listed.length < seen ? `The worst ${listed.length.toLocaleString("en")} of ` : "";
    const among = plural(new Set(listed.map((each) => each.conversation)).size, "conversation");
    return part ? part + plural(seen, "finding") : `${plural(listed.length, "finding")} in ${among}`;
  }
  return { title: only.size ? "The findings behind a suggested change" : "Findings", items, count };
}

function heading(each, signal) {
  const { steps } = each.conversation;
  const said = steps.slice(0, each.at).filter((step) => step.kind === "user");
  // A greeting or a yes says nothing of the request.
  const request = said.slice(-3).reduce((a, b) => (b.text.length > a.length ? b.text : a), "");
  const mark = badge("", "");
  function show() {
    const [kind, text] = MARKS[markOf(each).mark] ?? [];
    Object.assign(mark, { className: `badge ${kind}`, textContent: text, hidden: !kind });
  }
  addEventListener("marks", show, { signal });
  show();
  const badges = [badge("rule", each.title), each.write ? badge("label", "write") : "", mark];
  return [
    element("span", each.tool ? "prompt call" : "prompt", each.tool ? each.heading : `Agent: ${each.heading}`),
    element("span", "request aside", `User: ${request.slice(0, 300)}`),
    element("span", "badges", ...badges),
  ];
}

function details(each, signal) {
  const cited = each.cited.length ? ` See also message ${each.cited.join(", ")}.` : "";
  const rule = `Rule: ${each.rule}${each.drafted ? ", by the drafted policy" : ""}. `;
  const card = element(
    "div",
    "card",
    element("p", "", each.message + cited),
    element("p", "", each.gate),
    element("p", "aside", rule, link("Link to this finding", { open: each.id })),
    markControls(each, signal),
  );
  return [card, conversationOf(each), aboutOf(each.conversation)];
}

function texts(each) {
  const { steps, about } = each.conversation;
  return [
    [each, () => [each.heading, each.message, each.gate, each.title, each.rule, each.tool]],
    [steps, () => [...about.map(([, t]) => t), ...steps.flatMap((step) => [step.text, step.result])]],
  ];
}

loadMarks();
showList({ select, heading, details, texts });
