// The report's first screen, drawn from the data that Allure has put in the page.

// Gravest first. `status` is Allure's name for the state.
const STATES = [
  { word: "broken", status: "failed", means: "It was tested, and is not true." },
  { word: "set-up error", status: "broken", many: "set-up errors", means: "The test could not be set up." },
  { word: "inconclusive", status: "unknown", means: "Noise in the timings left it undecided." },
  { word: "holds", status: "passed", many: "hold", means: "It was tested, and is true." },
  { word: "reported", status: "reported", means: "A figure is shown, but not asserted." },
  { word: "skipped", status: "skipped", means: "It was not run. Its page says what it needs." },
];

function data(name) {
  const bytes = Uint8Array.from(atob(window.reportData[name]), (letter) => letter.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(bytes));
}

function testsOf(node, groups = []) {
  if (node.children) {
    return node.children.flatMap((child) => testsOf(child, child.children ? [...groups, child] : groups));
  }
  const result = data(`data/test-cases/${node.uid}.json`);
  const valueIn = (list, name) => list.find((each) => each.name === name)?.value;
  const isReported = result.status === "passed" && valueIn(result.labels, "planfactsNoClaim") !== undefined;
  const message = valueIn(result.labels, "planfactsBrokenClaim") ?? result.statusMessage ?? "";
  return [{
    result,
    subject: groups[0] ?? node,
    link: `#suites/${node.parentUid}/${node.uid}/`,
    state: STATES.find((state) => state.status === (isReported ? "reported" : result.status)),
    reason: message.trim().split("\n")[0].replace(/^Inconclusive: /, ""),
    server: valueIn(result.parameters, "server") ?? "no named server",
    settings: valueIn(result.parameters, "settings"),
    words: [
      result.name,
      result.fullName?.replace(/^([a-z]\w*\.)+/, ""),
      ...groups.map((group) => group.name),
      valueIn(result.labels, "planfactsClaim"),
    ].join("\n"),
  }];
}

const TESTS = testsOf(data("data/suites.json"));
const SERVERS = grouped(TESTS, (test) => test.server).sort(([, one], [, other]) => other.length - one.length);

function grouped(tests, keyOf) {
  const groups = new Map();
  tests.forEach((test) => groups.set(keyOf(test), [...(groups.get(keyOf(test)) ?? []), test]));
  return [...groups];
}

// Strings become text nodes, so a story's words are never taken for markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flatMap((child) => [child, " "]));
  return made;
}

const inState = (tests, state) => tests.filter((test) => test.state === state);
const statesOf = (tests) => STATES.filter((state) => inState(tests, state).length > 0);
const badge = (state) => element("span", { className: `state state_${state.status}` }, state.word);

function counts(tests) {
  return statesOf(tests)
    .map((state) => [inState(tests, state).length, state])
    .map(([count, state]) => `${count} ${count === 1 ? state.word : state.many ?? state.word}`)
    .join(", ");
}

function bar(tests) {
  const part = (state) =>
    element("span", { className: `state_${state.status}`, style: `flex: ${inState(tests, state).length}` });
  return element("span", { className: "bar" }, ...statesOf(tests).map(part));
}

function section(title, ...content) {
  return element("section", { className: "island" }, element("h2", {}, title), ...content);
}

function trouble(test) {
  const place = test.subject.name + (SERVERS.length > 1 ? `, on ${test.server}` : "");
  return element("a", { className: "trouble", href: test.link, title: test.reason },
    element("div", {}, badge(test.state), element("b", {}, test.result.name), element("small", {}, place)),
    element("div", { className: "reason" }, test.reason));
}

function tally(name, href, tests) {
  return element("a", { className: "tally", href },
    element("span", {}, name), element("small", {}, counts(tests)), bar(tests));
}

function glossary() {
  const entry = (state) => [element("dt", {}, badge(state)), element("dd", {}, state.means)];
  const published = { word: "published", status: "published", means: "A source's own figure, shown beside ours." };
  return element("dl", {}, ...[...STATES, published].flatMap(entry));
}

function overview() {
  const troubles = STATES.slice(0, 3).flatMap((state) => inState(TESTS, state));
  const subjects = grouped(TESTS, (test) => test.subject)
    .sort(([one], [other]) => one.name.localeCompare(other.name))
    .map(([subject, tests]) => tally(subject.name, subject.children ? `#suites/${subject.uid}` : tests[0].link, tests));
  const servers = SERVERS.map(([server, tests]) => tally(server, SERVERS.length > 1 ? "#behaviors" : "#suites", tests));
  const settings = [...new Set(TESTS.map((test) => test.settings).filter(Boolean))].sort();
  const started = data("widgets/summary.json").time.start;
  return element("div", { className: "overview" },
    element("header", { className: "island" },
      element("h1", {}, document.title),
      element("p", {}, "A claim is a sentence about how PostgreSQL plans or runs a query, such as “an index reads fewer pages”. "
        + "A story tests its claims against a real server, and keeps the plans and figures as evidence."),
      element("p", { className: "counts" }, counts(TESTS) || "No story has run."),
      bar(TESTS)),
    ...(troubles.length > 0 ? [section("Look at these first", ...troubles.map(trouble))] : []),
    element("div", { className: "columns" },
      section("Stories, by subject", ...subjects),
      element("div", {},
        section("What the words mean", glossary()),
        section("This run", ...servers,
          ...settings.map((given) => element("p", {}, `With ${given}`)),
          element("p", {}, started ? `Started ${new Date(started).toLocaleString()}` : "")))));
}
