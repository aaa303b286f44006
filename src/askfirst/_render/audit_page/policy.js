// From marked findings to changes in the policy, and YAML to show them in.

// JSON that is written out as it stands, since parsing it would round a long id.
class Verbatim {
  constructor(json) {
    this.json = json;
  }
}

const isMapping = (value) =>
  typeof value === "object" && value && !Array.isArray(value) && !(value instanceof Verbatim);

function asYaml(value, indent = "") {
  if (value instanceof Verbatim) return value.json;
  if (Array.isArray(value)) return `[${value.map((each) => JSON.stringify(each)).join(", ")}]`;
  if (!isMapping(value) || !Object.keys(value).length) return JSON.stringify(value);
  const lines = Object.entries(value).map(([key, each]) => {
    const isPlain = /^[a-z_]\w*$/i.test(key) && !/^(true|false|null|yes|no|on|off)$/i.test(key);
    const text = asYaml(each, `${indent}  `);
    return `\n${indent}${isPlain ? key : JSON.stringify(key)}:${text[0] === "\n" ? "" : " "}${text}`;
  });
  return lines.join("");
}

// With no prototype, a model's value such as "constructor" is a key like any other.
const mapping = (pairs = []) => Object.assign(Object.create(null), Object.fromEntries(pairs));

function changed(changes) {
  const policy = JSON.parse(data.policy, (_, v) => (isMapping(v) ? mapping(Object.entries(v)) : v));
  const removalsLast = changes.toSorted((a, b) => (a.how === "remove") - (b.how === "remove"));
  for (const { path, how, value } of removalsLast) {
    let node = policy;
    for (const key of path.slice(0, -1)) {
      if (Array.isArray(node[key])) node[key] = mapping(node[key].map((choice) => [choice, []]));
      node = node[key] ??= mapping();
    }
    const key = path.at(-1);
    if (how === "remove") delete node[key];
    else node[key] = how === "set" ? value : [...(node[key] ?? []), value];
  }
  return policy;
}

function snippet(change, policy) {
  if (change.how === "remove") return `# Remove ${change.path.join(".")}`;
  const path = change.path.at(-2) === "choices" ? change.path.slice(0, -1) : change.path;
  const value = path.reduce((node, key) => node?.[key], policy) ?? null;
  return asYaml(path.reduceRight((inner, key) => mapping([[key, inner]]), value)).trim();
}

// Gives each finding that is not real its best changes: the reader's pick, or else the likeliest
// that would lift no real finding. Among equals, those that most findings share are the likeliest.
function bestChanges(real, wrong, pickOf) {
  const offered = (findings) => findings.flatMap((each) => each.changes);
  const liftsReal = new Set(offered(real).map((change) => change.says));
  const support = Map.groupBy(offered(wrong), (change) => change.says);
  const wordOf = (change) => JSON.stringify([change.path.slice(0, -1), change.value]);
  const aliases = Map.groupBy(offered(wrong).filter((each) => each.how === "alias"), wordOf);
  const isShared = (change) => aliases.get(wordOf(change))?.some((e) => e.says !== change.says);
  const order = (a, b) => a.tier - b.tier || support.get(b.says).length - support.get(a.says).length;
  function best(finding) {
    if (pickOf(finding) !== undefined) return finding.changes.filter(({ says }) => says === pickOf(finding));
    const safe = finding.changes.filter((each) => !liftsReal.has(each.says) && !isShared(each)).sort(order);
    return safe.filter((each) => order(each, safe[0]) === 0);
  }
  return new Map(wrong.map((finding) => [finding, best(finding)]));
}
