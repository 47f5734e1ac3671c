// The documents: a list that can be searched, and one document with its words coloured.

const COLOURS = Number(document.body.dataset.colours);
const LISTED_DOCUMENTS = 100;

// Words are coloured by label or, where the model has none, by topic.
const sourceOf = (topic) => (LATENT ? groupOf[topic] : topic);
const sourceName = (source) => (LATENT ? groups[source] : topics.name[source]);
const isShared = (source) => LATENT > 0 && source === LATENT;
const labelLink = (name, ...more) =>
  labelNumbers.has(name) ? link(`#label-${labelNumbers.get(name)}`, name, more) : make("span", {}, name);

function documentLink(example, remark, options) {
  return make(
    "a",
    { href: addressOf(`document-${example.row}`, options), class: "cite" },
    make("bdi", {}, openingOf(example)),
    note([make("bdi", {}, example.id), remark && ` · ${remark}`]),
  );
}

function colouredText(example, words, styleOf) {
  const letters = [...example.text];
  const between = (start, end) => letters.slice(start, end).join("");
  const pieces = words.map(({ start, end, topic, ofLabel, ofTopic }, at) => {
    const tip = [
      LATENT && `Label ${groups[groupOf[topic]]}: ${ofLabel}%`,
      `Topic ${topicId(topic)}: ${ofTopic}%`,
      topics.name[topic],
    ];
    const attributes = {
      class: styleOf(sourceOf(topic)),
      "data-to": `#topic-${topic}`,
      "data-tip": present(tip).join("\n"),
    };
    return [between(words[at - 1]?.end ?? 0, start), make("span", attributes, between(start, end))];
  });
  const [before, after] = example.cut;
  const text = make(
    "p",
    { class: "text", dir: "auto" },
    before && "… ",
    pieces,
    between(words.at(-1)?.end ?? 0),
    after && " …",
  );
  explorable(text, [...text.children]);
  return text;
}

function documentCard(example) {
  const words = wordsOf(example).filter(({ topic }) => topic >= 0);
  const uses = new Map();
  for (const { topic } of words) uses.set(sourceOf(topic), (uses.get(sourceOf(topic)) ?? 0) + 1);
  const ranked = [...uses.keys()].sort(
    (one, other) => isShared(one) - isShared(other) || uses.get(other) - uses.get(one),
  );
  const styleOf = (source) =>
    isShared(source) ? "shared" : ranked.indexOf(source) < COLOURS ? `c${ranked.indexOf(source)}` : "rest";
  const text = colouredText(example, words, styleOf);
  const keys = ranked.map((source) =>
    button(
      { class: styleOf(source) },
      [sourceName(source), " ", note(percent(uses.get(source) / words.length))],
      () => {
        amend({ only: here().options.only === String(source) ? "" : String(source) });
        showOnlyOneSource();
      },
    ),
  );
  function showOnlyOneSource() {
    const only = ranked.find((source) => String(source) === here().options.only);
    keys.forEach((key, at) => (key.ariaPressed = String(ranked[at] === only)));
    words.forEach(({ topic }, at) =>
      text.children[at].classList.toggle("muted", only !== undefined && sourceOf(topic) !== only),
    );
  }
  showOnlyOneSource();
  return [
    make("h3", {}, example.id),
    chips(
      "Labelled",
      example.labels.map((name) => labelLink(name)),
    ) || note("No label", "p"),
    chips(
      "Suggested",
      example.suggested.map(([label, odds]) => labelLink(groups[label], " ", note(percent(odds)))),
    ),
    chips("Words from", keys),
    text,
  ];
}

const documentKeys = once(() =>
  examples.map(({ id, labels, text }) => spaced([id, ...labels, text].join(" "))),
);

/** The documents that have every term. One whose id is the query comes first. */
function findDocuments(query) {
  const terms = piecesOf(query);
  const found = examples.filter((_, at) => terms.every((term) => documentKeys()[at].includes(term)));
  const isNamed = ({ id }) => folded(id) === folded(query);
  return found.sort((one, other) => isNamed(other) - isNamed(one));
}

function showDocuments(wanted, q = "") {
  const found = q.trim() ? findDocuments(q) : examples;
  const example = wanted ?? found[0];
  const draw = (each) => documentLink(each, each.labels.slice(0, 5).join(", "), { q });
  byId("document-search").value = q;
  byId("documents-found").textContent = counted(found.length, "document") + (q ? " found" : "");
  fill(
    byId("document-list"),
    inPortions(make("div", {}), found, { key: "listed", size: LISTED_DOCUMENTS, draw, including: example }),
  );
  fill(
    byId("document"),
    example ? documentCard(example) : note("No document in this page has all of these words.", "p"),
  );
  markCurrent(byId("document-list"), `document-${example?.row}`);
  return byId("document");
}

byId("document-search").addEventListener("input", ({ target }) => searchAt("documents", target.value));
byId("document-search").addEventListener("keydown", ({ key, target }) => {
  const [first] = key === "Enter" ? findDocuments(target.value) : [];
  if (first) go(addressOf(`document-${first.row}`, { q: target.value }));
});
