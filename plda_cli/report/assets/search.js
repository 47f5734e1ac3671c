// Finds labels and topics. It draws nothing.

const SIMILAR_WORDS = 8;

const folded = (text) => text.normalize("NFKC").toLowerCase().trim();
const piecesOf = (text) =>
  folded(text)
    .split(/[\s\-‐–_,;:"“”()?!]+/)
    .filter(Boolean);
const spaced = (text) => piecesOf(text).join(" ");
const stopwords = new Set(index.stopwords);
const labelKeys = once(() => groups.slice(0, LATENT).map(spaced));

/** The model's words, with the topics that hold their uses: by every known form, and by stem. */
const lexicon = once(() => {
  const known = index.words.map(([text, ...pairs]) => ({ text, pairs }));
  const words = new Map(known.map((word) => [folded(word.text), word]));
  const add = (form, word) => words.has(folded(form)) || words.set(folded(form), word);
  index.forms.forEach(([, ...forms], at) => forms.forEach((form) => add(form, known[at])));
  for (const [text] of topics.words.flat()) add(text, { text, pairs: [] });
  return { words, stems: new Map(index.forms.map(([stem], at) => [stem, known[at]])) };
});

/** The model's word for a typed one. A form that the documents lack goes by the commonest ending that fits. */
function wordFor(typed) {
  const { words, stems } = lexicon();
  if (words.has(typed) || stopwords.has(typed)) return words.get(typed);
  return index.endings
    .filter(([ending]) => typed.endsWith(ending))
    .map(([ending, ofStem]) => stems.get(typed.slice(0, typed.length - ending.length) + ofStem))
    .find(Boolean);
}

function wordsBeginning(start) {
  const words = [...lexicon().words].filter(([form]) => form.startsWith(start)).map(([, word]) => word);
  return [...new Set(words)].slice(0, SIMILAR_WORDS);
}

/** For each term of the query, the model's words that it may mean. An unfinished one means those that it begins. */
function termsOf(query) {
  const pieces = folded(query)
    .split(/\s+/)
    .flatMap((typed) => (wordFor(typed) ? [typed] : piecesOf(typed)));
  const telling = pieces.filter((piece) => !stopwords.has(piece));
  return (telling.length ? telling : pieces).map((piece) => {
    const word = wordFor(piece) ?? wordFor(piece.replace(/[.']+$/, ""));
    return word ? [word] : wordsBeginning(piece);
  });
}

/** How far each topic is about one of these words: by its share of the word's uses, and more as a top word. */
function topicsWith(words) {
  const found = new Map();
  for (const { text, pairs } of words) {
    for (let at = 0; at < pairs.length; at += 2) {
      const [topic, share] = pairs.slice(at, at + 2);
      if (!found.has(topic))
        found.set(topic, { score: share / 100, remark: `has ${share}% of the uses of “${text}”` });
    }
  }
  const texts = new Set(words.map(({ text }) => text));
  topics.words.forEach((top, topic) => {
    const place = top.findIndex(([text]) => texts.has(text));
    if (place < 0) return;
    const { score = 0, remark = `has “${top[place][0]}” among its top words` } = found.get(topic) ?? {};
    found.set(topic, { score: score + 0.1 / (place + 1), remark });
  });
  return found;
}

/** A text as the model's words, so that forms and hyphens do not matter. */
const keyOf = (text) =>
  ` ${piecesOf(text)
    .filter((piece) => !stopwords.has(piece))
    .map((piece) => wordFor(piece)?.text ?? piece)
    .join(" ")} `;
const phraseKeys = once(() =>
  topics.phrases.map((own, topic) =>
    isEmpty(topic) ? [] : [...own, ...topics.name[topic].split(", ")].map((text) => [text, keyOf(text)]),
  ),
);

/** Topics by their id, or else those with all of the query's terms, or failing that with most. The best come first. */
function findTopics(query, terms) {
  const ids = folded(query).includes("/")
    ? range(0, groupOf.length).filter((topic) => folded(topicId(topic)).startsWith(folded(query)))
    : [];
  if (ids.length) return { hits: ids.map((topic) => ({ topic })), partial: false };
  const hits = new Map();
  for (const found of terms.map(topicsWith)) {
    for (const [topic, { score, remark }] of found) {
      const hit = hits.get(topic) ?? { topic, terms: 0, score: 0, remark };
      hits.set(topic, { ...hit, terms: hit.terms + 1, score: hit.score + score });
    }
  }
  const key = keyOf(query);
  phraseKeys().forEach((own, topic) => {
    const place = own.findIndex(([, phrase]) => key.trim() && phrase.includes(key));
    if (place < 0 || (terms.length === 1 && hits.has(topic))) return;
    const score = (hits.get(topic)?.score ?? 0) + (terms.length > 1) * (1 + 1 / (place + 1));
    hits.set(topic, { topic, terms: terms.length, score, remark: `has “${own[place][0]}”` });
  });
  const most = [...hits.values()].reduce((best, hit) => Math.max(best, hit.terms), 0);
  const best = [...hits.values()].filter((hit) => hit.terms === most);
  return {
    hits: best.sort((one, other) => other.score - one.score || bySize(one.topic, other.topic)),
    partial: most < terms.length,
  };
}

/** `first` is where Enter leads: to what the query names exactly, or else to the best find. */
function search(query) {
  const key = spaced(query);
  const terms = termsOf(query);
  const named = labelOrder.filter((label) => key && labelKeys()[label].includes(key));
  const exact = named.find((label) => labelKeys()[label] === key);
  const { hits, partial } = findTopics(query, terms);
  const label = exact ?? (hits.length && !partial ? undefined : named[0]);
  const last = piecesOf(query).at(-1) ?? "";
  return {
    named: [...new Set([exact ?? [], named].flat())],
    hits,
    partial,
    words: new Set(terms.flat().map(({ text }) => text)),
    similar: (hits.length && terms.length > 1 ? [] : wordsBeginning(hits.length ? last : last.slice(0, 4)))
      .map(({ text }) => text)
      .filter((text) => folded(text) !== last),
    first: label !== undefined ? `label-${label}` : hits.length > 0 && `topic-${hits[0].topic}`,
  };
}
