// How labels and topics differ between groups, or change along a column.

const PANELS = 12;
const panels = new Map(
  scopes.flatMap((scope, at) => scope.panels.map((panel) => [panel.address, { panel, at }])),
);

function panelCard({ title, address, remark, svg }, onward = link(address, "Open")) {
  const chart = chartOf(svg, title);
  return make(
    "article",
    { class: "card panel" },
    chart,
    remark && make("p", {}, remark),
    note([onward, " · ", saveButton(title.replace(/[^\p{L}\p{N}.]+/gu, "-"), chart)], "p"),
  );
}

/** The chart of a label or topic, to stand beside it. */
function usageCard(address) {
  const { panel, at } = panels.get(address) ?? {};
  return panel && panelCard(panel, link(`#usage-${at}`, "Compare with the others"));
}

function showUsage(at) {
  const scope = scopes[at];
  if (!scope) return fill(byId("scope"), note("No group has enough text to show.", "p"));
  const choices = scopes.map(({ title }, each) =>
    make("a", { href: `#usage-${each}`, "aria-current": each === at }, title),
  );
  const slopes = scope.slopes && chartOf(scope.slopes, "Slopes");
  const movers = byId("movers");
  if (movers) movers.hidden = at > 0;
  fill(byId("scope-list"), scopes.length > 1 && chips("Look within", choices));
  fill(
    byId("scope"),
    make("h3", {}, scope.title),
    make("p", { class: "lead" }, scope.caption),
    inPortions(
      make(
        "div",
        { class: "panels" },
        slopes &&
          make(
            "article",
            { class: "card slopes" },
            slopes,
            note(saveButton(`${scope.name}-slopes`, slopes), "p"),
          ),
      ),
      scope.panels,
      { key: "cards", size: PANELS, draw: (panel) => panelCard(panel) },
    ),
  );
  return byId("scope-list");
}
