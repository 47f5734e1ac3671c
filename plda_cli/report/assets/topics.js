// The browser of labels and topics: a list on one side, and a label, a topic or a search's results on the other.

const LISTED_LABELS = 200;
const CARDS = 24;

const searchLink = (text) => link(addressOf("labels", { q: text }), text);
const keeping = (path) => addressOf(path, { q: here().options.q });
const opened = () => (here().options.open ?? "").split(".").filter(Boolean).map(Number);

function topicFacts(topic) {
  const group = groupOf[topic];
  const whole = group < LATENT ? "the label" : LATENT ? "these topics" : "all";
  const stability = topics.stability[topic];
  return present([
    counted(topics.tokens[topic], "token"),
    !isEmpty(topic) &&
      topicsOf(group).length > 1 &&
      `${percent(topics.tokens[topic] / groupTokens[group])} of ${whole}`,
    stability !== null && `stability ${stability.toFixed(2)}`,
  ]).join(" · ");
}

function wordBars(topic, marked = new Set()) {
  const words = topics.words[topic];
  const highest = Math.max(...words.map(([, probability]) => probability));
  return (
    words.length > 0 &&
    make(
      "ol",
      { class: "words" },
      words.map(([word, probability]) =>
        make(
          "li",
          { style: `--bar: ${(100 * probability) / highest}%` },
          make(marked.has(word) ? "mark" : "bdi", {}, word),
          note(percent(probability)),
        ),
      ),
    )
  );
}

const citedList = (topic) =>
  make(
    "ol",
    { class: "cited" },
    topics.documents[topic].map(([row, share]) =>
      make("li", {}, documentLink(exampleOf.get(row), `${percent(share)} this topic`)),
    ),
  );

function topDocuments(topic) {
  const details = make(
    "details",
    opened().includes(topic) ? { open: "" } : {},
    make("summary", {}, "Top documents"),
    citedList(topic),
  );
  details.firstChild.addEventListener("click", () => {
    const others = opened().filter((each) => each !== topic);
    amend({ open: (details.open ? others : [...others, topic]).join(".") });
  });
  return details;
}

function topicCard(topic, { marked, remark } = {}) {
  const phrases = topics.phrases[topic].slice(0, 4);
  return make(
    "article",
    { class: `card topic${isEmpty(topic) ? " empty" : ""}`, "data-topic": topic },
    make("h4", { dir: "auto" }, link(keeping(`topic-${topic}`), topics.name[topic])),
    note([make("b", {}, topicId(topic)), " · ", remark ?? topicFacts(topic)], "p"),
    wordBars(topic, marked),
    phrases.length > 0 && make("p", { class: "phrases", dir: "auto" }, phrases.join(" · ")),
    topics.documents[topic].length > 0 && topDocuments(topic),
  );
}

const cardsOf = (items, draw) =>
  inPortions(make("div", { class: "topics" }), items, { key: "cards", size: CARDS, draw });

function topicPanel(topic) {
  const group = groupOf[topic];
  const siblings = topicsOf(group)
    .filter((each) => each !== topic && !isEmpty(each))
    .sort(bySize)
    .slice(0, CARDS);
  return [
    make(
      "div",
      { class: "card summary chosen" },
      make("h3", { dir: "auto" }, topics.name[topic]),
      note(
        [
          make("b", {}, topicId(topic)),
          " · ",
          topicFacts(topic),
          " · ",
          link(keeping(`label-${group}`), LATENT ? `all of ${groups[group]}` : "all topics"),
        ],
        "p",
      ),
      isEmpty(topic) && make("p", {}, "Training gave this topic too few words to say what it is about."),
      chips("Phrases", topics.phrases[topic].map(searchLink)),
      make(
        "div",
        { class: "pair" },
        wordBars(topic),
        topics.documents[topic].length > 0 &&
          make("div", {}, make("h4", {}, "Top documents"), citedList(topic)),
      ),
    ),
    usageCard(`#topic-${topic}`),
    chips(
      "Beside it",
      siblings.map((each) => link(keeping(`topic-${each}`), topics.name[each])),
    ),
  ];
}

function groupPanel(group) {
  const isLabel = group < LATENT;
  const typical = labels.typical[group] ?? null;
  const sizes = [
    isLabel && counted(labels.documents[group], "training document"),
    counted(topicsOf(group).length, "topic"),
    counted(groupTokens[group], "token"),
  ];
  const scope = scopes.findIndex((each) => each.group === group);
  return [
    LATENT > 0 &&
      make(
        "div",
        { class: "card summary" },
        make("h3", {}, groups[group]),
        note(
          [
            present(sizes).join(" · "),
            typical !== null && [" · ", link(`#document-${typical}`, "read one")],
            scope >= 0 && [" · ", link(`#usage-${scope}`, `by ${byId("usage").dataset.column}`)],
          ],
          "p",
        ),
        isLabel
          ? [
              chips("Naive Bayes terms", labels.terms[group].map(searchLink)),
              chips(
                "Borrows from",
                labels.lenders[group].map(([other, share]) =>
                  labelLink(groups[other], " ", note(percent(share))),
                ),
              ),
            ]
          : make("p", {}, "These topics belong to no label, and are open to every document."),
      ),
    cardsOf(topicsOf(group).sort(bySize), (topic) => topicCard(topic)),
  ];
}

function resultsPanel(query, { named, hits, partial, words, similar }) {
  const found = hits.length
    ? `Topics with${partial ? " part of" : ""}`
    : named.length
      ? "Labels with"
      : "No topic with";
  return [
    make(
      "div",
      { class: "card summary" },
      make("h3", {}, `${found} “${query}”`),
      !hits.length &&
        !named.length &&
        note(
          `Search knows the model’s ${number(index.words.length)} commonest words, and each topic’s top words, phrases and name.`,
          "p",
        ),
      chips(
        "Labels",
        named.slice(0, CARDS).map((label) => link(keeping(`label-${label}`), groups[label])),
      ),
      chips("Try", [
        ...similar.map(searchLink),
        link(addressOf("documents", { q: query }), "in the documents"),
      ]),
    ),
    cardsOf(hits, ({ topic, remark }) => topicCard(topic, { marked: words, remark })),
  ];
}

function listGroups(listed, current) {
  const draw = (group) =>
    link(
      keeping(`label-${group}`),
      make("bdi", {}, groups[group]),
      note(
        present([
          group < LATENT && counted(labels.documents[group], "doc"),
          counted(topicsOf(group).length, "topic"),
        ]).join(" · "),
      ),
    );
  fill(
    byId("label-list"),
    LATENT > 0 &&
      inPortions(make("div", {}), listed, { key: "listed", size: LISTED_LABELS, draw, including: current }),
  );
  markCurrent(byId("label-list"), `label-${current}`);
}

/** With neither a group nor a topic, it shows the search's results or else the commonest label. */
function showTopics({ group, topic }, q = "") {
  const found = q.trim() && search(q);
  group ??= groupOf[topic] ?? (found ? undefined : (labelOrder[0] ?? LATENT));
  const listed = found
    ? [...new Set([...found.named, ...found.hits.map((hit) => groupOf[hit.topic])])]
    : [...(topicsOf(LATENT).length ? [LATENT] : []), ...labelOrder];
  const labelCount = counted(listed.filter((each) => each < LATENT).length, "label");
  byId("search").value = q;
  fill(
    byId("found"),
    found
      ? link(
          keeping("labels"),
          `${LATENT ? `${labelCount} and ` : ""}${counted(found.hits.length, "topic")} found`,
        )
      : LATENT > 0 && `${labelCount}, the commonest first`,
  );
  listGroups(listed, group);
  fill(
    byId("panel"),
    topic !== undefined
      ? topicPanel(topic)
      : group !== undefined
        ? groupPanel(group)
        : resultsPanel(q.trim(), found),
  );
  return byId("panel");
}

byId("search").addEventListener("input", ({ target }) => searchAt("labels", target.value));
byId("search").addEventListener("keydown", ({ key, target }) => {
  const first = key === "Enter" && target.value.trim() && search(target.value).first;
  if (first) go(addressOf(first, { q: target.value }));
});
