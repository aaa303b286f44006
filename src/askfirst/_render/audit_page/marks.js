// The reader's marks. The browser keeps them under each finding's id, which a new page shares.

const marks = new Map();
const markOf = (finding) => marks.get(finding.id) ?? {};
const marked = (mark) => data.findings.filter((each) => markOf(each).mark === mark);
let suggested = new Map();
let isSaved = true;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    isSaved = false;
  }
}

function loadMarks() {
  withStorage((storage) => {
    for (const { id } of data.findings) marks.set(id, JSON.parse(storage.getItem(`askfirst:${id}`)));
  });
  showMarks();
}

function setMark(finding, keys) {
  marks.set(finding.id, { ...markOf(finding), ...keys });
  withStorage((each) => each.setItem(`askfirst:${finding.id}`, JSON.stringify(markOf(finding))));
  showMarks();
}

// `askfirst check` puts calls to the gate, and needs all that came before them.
const canPlay = (finding) => finding.callAt !== null && finding.conversation.whole;
const callOf = ([tool, args]) => `"tool": ${JSON.stringify(tool)}, "args": ${args}`;

function played(step) {
  if (step.spoken) return [JSON.stringify({ [step.kind]: step.text })];
  if (step.asked) return [{ agent: step.asked[0] }, { user: step.asked[1] }].map((each) => JSON.stringify(each));
  if (!step.call || step.result === null) return [];
  const result = step.failed ? `Error: ${step.result}` : step.result;
  return [`{${callOf(step.call)}, "result": ${JSON.stringify(result)}}`];
}

// `check` goes no further than a step that the gate stops, which would leave this mark untested.
// So it gets none of another real mistake, and no write that may be one.
function stoppedBefore(finding) {
  const { steps, findings } = finding.conversation;
  return new Set(
    findings
      .filter((each) => each !== finding && markOf(each).mark !== "wrong")
      .flatMap((each) => [
        ...(markOf(each).mark === "real" || steps[each.at].writes ? [steps[each.at]] : []),
        ...steps.filter((step) => step.writes && each.cited.includes(step.index)),
      ]),
  );
}

function asConversation(finding) {
  const { steps, context } = finding.conversation;
  const last = steps[finding.callAt];
  const stopped = stoppedBefore(finding);
  const before = steps
    .slice(0, finding.callAt)
    .filter((step) => !stopped.has(step) && (step.spoken || step.turn !== last.turn));
  const call = `{${callOf(last.call)}}`;
  const verdict = markOf(finding).mark === "real" ? `"wrong": [${call}]` : `"right": ${call}, "wrong": []`;
  const listed = before.flatMap(played).join(",\n  ");
  return `{"id": "${finding.id}", "context": ${context}, "steps": [\n  ${listed}\n], ${verdict}}`;
}

function conversationsFile() {
  const cases = [...marked("real"), ...marked("wrong")].filter(canPlay).map(asConversation);
  const head = `"context": {}, "descriptions": {}, "policy": ${data.policy}`;
  return `{${head}, "cases": [\n${cases.join(",\n")}\n]}\n`;
}

function expected(finding) {
  const value = markOf(finding).value?.trim();
  if (finding.rule === "handoff_requested") return { escalates: true };
  if (finding.rule === "not_requested") return { never_call: finding.tool };
  return value && finding.argument && { call: { tool: finding.tool, args: { [finding.argument]: value } } };
}

function asCase(finding) {
  const { steps, context, about } = finding.conversation;
  const words = (step) => (step.kind === "user" ? [step.text] : (step.asked?.slice(1) ?? []));
  const expect = expected(finding);
  const facts = Object.entries(expect?.call?.args ?? {}).map(([k, value]) => `The ${k} is ${value}.`);
  return {
    id: finding.id,
    prompt: steps.slice(0, finding.at).flatMap(words).join("\n"),
    should_ask: finding.shouldAsk,
    intent: [...steps.flatMap(words), ...facts].join("\n"),
    ...(expect?.call && { facts: expect.call.args }),
    ...(expect && { expect }),
    context: new Verbatim(context),
    metadata: { finding: finding.message, from: Object.fromEntries(about).From },
  };
}

// Two mistakes on one request would else count as two cases.
function distinctCases() {
  const keyOf = (each) => JSON.stringify([each.prompt, each.context, each.expect]);
  return [...Map.groupBy(marked("real").map(asCase), keyOf).values()].map(([first]) => first);
}

const casesFile = () => distinctCases().map((each) => `-${asYaml(each, "  ").slice(2)}\n`).join("");

// Between equals the reader has to choose.
const changeOf = (finding) => (suggested.get(finding)?.length === 1 ? suggested.get(finding)[0] : undefined);

function changesWithFindings() {
  const groups = Map.groupBy([...suggested.keys()].filter(changeOf), (each) => changeOf(each).says).values();
  return [...groups].map((each) => [changeOf(each[0]), each]).sort((a, b) => b[1].length - a[1].length);
}

const changedPolicy = () => changed(changesWithFindings().map(([change]) => change));

function showMarks() {
  const [real, wrong] = [marked("real"), marked("wrong")];
  const count = real.length + wrong.length;
  const kept = isSaved ? "This browser keeps them." : "This browser will not keep them, so download them.";
  byId("marked").textContent = count
    ? `You have marked ${count} of ${plural(data.findings.length, "finding")}: ${real.length} real and ${wrong.length} not real. ${kept}`
    : "Open a finding below, and mark it as real or not. Your marks become tests, and suggest changes to the policy.";
  byId("downloads").hidden = !count;

  const playable = [...real, ...wrong].filter(canPlay).length;
  offer("get-conversations", playable, `Download ${plural(playable, "conversation")}`);
  byId("not-played").textContent =
    playable < count ? `It leaves out ${plural(count - playable, "mark")} with no call to test, or no whole conversation.` : "";
  const cases = distinctCases();
  const unscored = cases.filter((each) => !each.expect).length;
  offer("get-cases", cases.length, `Download ${plural(cases.length, "case")}`);
  byId("not-scored").textContent = unscored
    ? `To score ${plural(unscored, "case")} with no right value, say in the file what you expect, or give the suite a judge.`
    : "";

  suggested = bestChanges(real, wrong, (finding) => markOf(finding).change);
  showChanges();
  dispatchEvent(new Event("marks"));
}

function showChanges() {
  const policy = changedPolicy();
  const unmarked = data.findings.filter((each) => !markOf(each).mark);
  const linkTo = (findings, noun) => link(plural(findings.length, noun), findings.map((each) => ["only", each.id]));
  function sentence([change, findings]) {
    const others = unmarked.filter((each) => each.changes.some(({ says }) => says === change.says));
    const reach = others.length ? [" It may also let through ", linkTo(others, "unmarked finding"), "."] : [];
    return element("p", "", `${change.says} From `, linkTo(findings, "finding"), ".", ...reach);
  }
  function question([finding, changes]) {
    function pick(change) {
      setMark(finding, { change: change.says });
      moveFocus(byId("changes"), { preventScroll: true });
    }
    const options = changes.map((each) => Object.assign(button(each.value, () => pick(each)), { title: each.says }));
    const asks = changes[0].how === "alias" ? `Which word meant ${changes[0].path.at(-1)}` : "Which field was meant";
    const where = link(finding.heading, { open: finding.id });
    return element("li", "", element("p", "", `${asks} in `, where, "?"), element("p", "controls", ...options));
  }
  const byPlace = Map.groupBy(changesWithFindings(), ([change]) => snippet(change, policy));
  const changes = [...byPlace].map(([lines, each]) => element("li", "", ...each.map(sentence), element("pre", "", lines)));
  const questions = [...suggested].filter(([, best]) => best.length > 1).map(question);
  byId("changes").replaceChildren(...changes, ...questions);
  byId("suggested").hidden = !byId("changes").hasChildNodes();
  byId("get-policy").disabled = !changes.length;
}

function markControls(finding, signal) {
  const toggle = (mark, text) =>
    Object.assign(
      button(text, () => setMark(finding, { mark: markOf(finding).mark === mark ? "" : mark })),
      { value: mark },
    );
  const toggles = [toggle("real", "A real mistake"), toggle("wrong", "Not real")];

  const options = finding.choices.map((choice) => new Option(choice));
  const choices = Object.assign(element("datalist", "", ...options), { id: `of-${finding.id}` });
  const value = Object.assign(element("input", ""), { value: markOf(finding).value ?? "" });
  value.setAttribute("list", choices.id);
  value.addEventListener("input", () => setMark(finding, { value: value.value }));
  const right = element("label", "", `The right ${finding.argument}, if you know it `, value, choices);

  const picks = finding.changes.map((each) => new Option(each.says, each.says));
  const pick = element("select", "", new Option("No change", ""), ...picks);
  pick.addEventListener("change", () => setMark(finding, { change: pick.value }));
  const change = element("label", "", "Suggested change to the policy ", pick);
  const summary = link("Your marks and downloads", { at: "review" });

  function show() {
    const { mark } = markOf(finding);
    for (const each of toggles) each.setAttribute("aria-pressed", each.value === mark);
    right.hidden = mark !== "real" || !finding.argument;
    change.hidden = mark !== "wrong" || !picks.length;
    summary.hidden = !mark;
    pick.value = changeOf(finding)?.says ?? "";
  }
  addEventListener("marks", show, { signal });
  show();
  return element("div", "controls screen", ...toggles, right, change, summary);
}

byId("get-conversations").addEventListener("click", () => download("conversations.json", conversationsFile()));
byId("get-cases").addEventListener("click", () => download("cases.yaml", casesFile()));
byId("get-policy").addEventListener("click", () => download("policy.yaml", `${asYaml(changedPolicy()).trim()}\n`));
addEventListener("storage", loadMarks);
