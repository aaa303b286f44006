// A finding's conversation: what bears on the finding at first, and the rest on request.

const AROUND = 2;

function stepOf(step) {
  const speaker = step.subagent ? "Subagent" : "Agent";
  const who = { user: "User", agent: speaker, call: `${speaker}'s call`, result: "Result" };
  const failed = step.failed ? ", which failed" : "";
  const result = step.result == null ? "" : `\n→ ${step.result}`;
  const kind = step.kind === "result" ? "call" : step.kind;
  return lineOf([kind, `${who[step.kind]}${failed}, message ${step.index}`, step.text + result]);
}

function conversationOf(finding) {
  const { steps, whole } = finding.conversation;
  const cited = new Set(finding.cited);
  const words = searchWords();
  const lastLookup = steps.findLastIndex((step, n) => n < finding.at && step.result);
  const bears = (step, n) =>
    Math.abs(n - finding.at) <= AROUND ||
    n === lastLookup ||
    (step.kind === "user" && n < finding.at) ||
    cited.has(step.index) ||
    words.some((word) => folded(`${step.text} ${step.result ?? ""}`).includes(word));

  function line(n) {
    const node = stepOf(steps[n]);
    const note = n === finding.at ? "the finding" : cited.has(steps[n].index) ? "cited above" : "";
    if (note) node.firstChild.append(`: ${note}`);
    if (note) node.classList.add(n === finding.at ? "finding" : "cited");
    return node;
  }

  function gap(numbers) {
    if (numbers.length < 2) return numbers.map(line);
    const show = button(`Show ${plural(numbers.length, "more step")}`, () => {
      const lines = numbers.map(line);
      node.replaceWith(...lines);
      moveFocus(lines[0]);
    });
    const node = element("li", "gap", show);
    return [node];
  }

  const list = element("ol", "");
  let hidden = [];
  steps.forEach((step, n) => {
    if (!bears(step, n)) return hidden.push(n);
    list.append(...gap(hidden), line(n));
    hidden = [];
  });
  list.append(...gap(hidden));

  const all = button("Show the whole conversation", () => {
    list.replaceChildren();
    steps.forEach((_, n) => list.append(line(n)));
    all.hidden = true;
    moveFocus(list.firstChild);
  });
  all.hidden = !list.querySelector(".gap");
  const toFinding = button("Go to the finding", () => moveFocus(list.querySelector(".finding")));
  toFinding.hidden = list.childNodes.length <= 4 * AROUND;
  const cut = "This conversation is too large to keep whole, so parts are missing. The log has all.";
  return element("article", "", whole ? "" : element("p", "caution", cut), toFinding, " ", all, list);
}
