// The page's data. A group is a label or, last, the latent class. Topics are numbered group by group.

const { groups, offsets, labels, topics, index, examples, firstCode, scopes } = JSON.parse(
  byId("content").textContent,
);
const LATENT = groups.length - 1;

const topicsOf = (group) => range(offsets[group], offsets[group + 1]);
const groupOf = groups.flatMap((_, group) => topicsOf(group).map(() => group));
const groupTokens = groups.map((_, group) => sum(topics.tokens.slice(offsets[group], offsets[group + 1])));
const topicId = (topic) => `${groups[groupOf[topic]]}/${topic - offsets[groupOf[topic]]}`;
const isEmpty = (topic) => topics.words[topic].length === 0;
const bySize = (one, other) => topics.tokens[other] - topics.tokens[one];

const labelOrder = range(0, LATENT).sort((one, other) => labels.documents[other] - labels.documents[one]);
const labelNumbers = new Map(groups.slice(0, LATENT).map((name, label) => [name, label]));
const exampleOf = new Map(examples.map((example) => [example.row, example]));

function openingOf({ text }) {
  const letters = [...text.slice(0, 400).trim().replace(/\s+/g, " ")];
  return letters.length <= 110
    ? letters.join("")
    : `${letters
        .slice(0, 110)
        .join("")
        .replace(/ \S{0,20}$/, "")} …`;
}

/** The credited words of a document, with their places among its characters. */
function wordsOf(example) {
  const codes = Array.from(example.credit, (code) => code.charCodeAt(0) - firstCode);
  let end = 0;
  return range(0, codes.length / 5).map((word) => {
    const [gap, length, place, ofLabel, ofTopic] = codes.slice(5 * word, 5 * word + 5);
    end += gap + length;
    return { start: end - length, end, topic: example.topics[place], ofLabel, ofTopic };
  });
}
