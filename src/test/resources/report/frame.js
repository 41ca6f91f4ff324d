// Fits Allure's frame to the stories: our words, our first screen, and no empty tab.

const BY_UID = new Map(TESTS.map((test) => [test.result.uid, test]));
const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
const anyTest = (has) => TESTS.some((test) => has(test.result));

allure.settings.set("language", "en");
allure.api.addTranslation("en", {
  status: Object.fromEntries(STATES.map((state) => [state.status, capitalized(state.word)])),
  marks: { newFailed: "Newly broken", newBroken: "New set-up error", newPassed: "Holds again" },
  sorter: { status: "state" },
  tab: { suites: { name: "Stories" }, behaviors: { name: "Servers" } },
  component: {
    tree: { filter: "State" },
    statusToggle: { hideCases: "Hide: {{status}}", showCases: "Show: {{status}}" },
    markToggle: { hideCases: "Hide: {{mark}}", showCases: "Show: {{mark}}" },
  },
  testResult: { execution: { name: "Evidence", body: "Plans and files" }, history: { successRate: "Held in" } },
});

const TABS = {
  "": true,
  suites: true,
  categories: anyTest((result) => result.status !== "passed"),
  behaviors: SERVERS.length > 1,
};
allure.api.tabs = Object.keys(TABS).flatMap((name) => allure.api.tabs.filter((tab) => TABS[name] && tab.tabName === name));
const TEST_TABS = {
  history: anyTest((result) => result.extra.history?.items.length > 0),
  retries: anyTest((result) => result.extra.retries?.length > 0),
};
allure.api.testResultTabs = allure.api.testResultTabs.filter((tab) => TEST_TABS[tab.id]);
document.body.classList.toggle("first-run", !TEST_TABS.history);

allure.api.widgets.widgets = {};
allure.api.addWidget("widgets", "planfacts",
  Backbone.Marionette.View.extend({
    template: () => "",
    onRender() {
      this.el.append(overview());
    },
  }),
  Backbone.Model.extend({ fetch: () => Promise.resolve() }));

// Allure searches only a test's name, and names a category's entry after the whole message.
const trees = allure.components.TreeLayout.prototype;
const loadTree = trees.loadData;
trees.loadData = function () {
  const { tree, options } = this;
  const apply = tree.applyFilterAndSorting;
  tree.applyFilterAndSorting = (matches, order) =>
    apply.call(tree, (node) =>
      node.children ? node.children.length > 0 : matches({ ...node, name: BY_UID.get(node.uid).words }), order);
  return Promise.resolve(loadTree.call(this)).then(() => {
    if (options.baseUrl === "categories") {
      for (const entry of tree.allNodes.flatMap((category) => category.children)) {
        entry.name = BY_UID.get(entry.children[0].uid).reason;
      }
    }
  });
};

// Allure has five statuses and we have six states, so a reported test is marked once it is drawn.
function markReported() {
  const isReported = (uid) => BY_UID.get(uid)?.state.status === "reported";
  for (const row of document.querySelectorAll(".node__leaf .node__title:not(.reported)")) {
    if (isReported(row.dataset.uid)) {
      row.classList.add("reported");
      row.querySelector(".node__anchor [data-tooltip]").dataset.tooltip = "Reported";
    }
  }
  const label = document.querySelector(".test-result__status .label:not(.state_reported)");
  if (label && location.hash.split(/[/?]/).some(isReported)) {
    label.classList.add("state_reported");
    label.textContent = "Reported";
  }
}
new MutationObserver(markReported).observe(document.getElementById("content"), { childList: true, subtree: true });
