// Draws what the address says.

const sections = [...document.querySelectorAll("main > section")];

/** Fills the section that the address belongs to. Returns it, and the part of it to bring into view. */
function draw({ kind, at, options: { q } }) {
  if (at === undefined) {
    if (kind === "labels") showTopics({}, q);
    if (kind === "documents") showDocuments(undefined, q);
    if (kind === "usage" && byId("usage")) showUsage(0);
    if (kind === "latent") return ["labels", showTopics({ group: LATENT }, q)];
    if (sections.some(({ id }) => id === kind)) return [kind];
  }
  if (kind === "label" && at <= LATENT) return ["labels", showTopics({ group: at }, q)];
  if (kind === "topic" && at < groupOf.length) return ["labels", showTopics({ topic: at }, q)];
  if (kind === "document" && exampleOf.has(at)) return ["documents", showDocuments(exampleOf.get(at), q)];
  if (kind === "usage" && at < scopes.length) return ["usage", showUsage(at)];
  byId("unknown-address").textContent = location.hash;
  return ["unknown"];
}

function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 220) element.scrollIntoView();
}

function route(how) {
  const [name] = sections.filter(({ hidden }) => !hidden).map(({ id }) => id);
  const lists = [...document.querySelectorAll(".list")].map((list) => [list, list.scrollTop]);
  point();
  // A hidden list cannot be scrolled to its current item.
  for (const section of sections) section.hidden = false;
  const [shown, part] = draw(here());
  for (const section of sections) section.hidden = section.id !== shown;
  for (const tab of document.querySelectorAll("nav a"))
    tab.ariaCurrent = tab.hash === `#${shown}` ? "page" : null;
  if (how === "typing") return;
  if (how === "list") for (const [list, top] of lists) list.scrollTop = top;
  if (history.state?.scroll !== undefined) return scrollTo(0, history.state.scroll);
  if (shown !== name || !part) scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  if (part) reveal(part);
  (how === "list" ? byId(shown).querySelector(".list [aria-current]") : part)?.focus({ preventScroll: true });
}

addEventListener("address", ({ detail }) => route(detail));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  if (byId("labels").hidden && byId("documents").hidden) go("#labels");
  document.querySelector("section:not([hidden]) input").focus();
});
route("history");
