// Matching by words in the page: at once while the host's search is on its way, and in place of it in a saved page.

import { h } from "./dom.js";

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
const LEAST_SHARE = 0.3;
const PASSAGE_LEAD = 40;
const PASSAGE_LENGTH = 220;

/** `ADR 12`, `adr12` and `adr-0012` are spelt alike. */
export const idSpelling = (text) =>
  (text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []).join("-").replace(/\b0+(?=\d)/g, "");

/** For each word of a query, an expression that finds it, with any ending. */
export function termsOf(query, stopWords) {
  const words = [...SEGMENTER.segment(query.toLowerCase())].filter((one) => one.isWordLike).map((one) => one.segment);
  const telling = words.filter((word) => !stopWords.includes(word));
  return [...new Set(telling.length ? telling : words)].slice(0, 24).map((word) => {
    const stem = word
      .replace(/(?<=[a-z]{4})(ing|ed|ies|es|s|e|y)$/, "")
      .replace(/[^\p{L}\p{N}]/gu, (sign) => `\\${sign}`);
    return new RegExp(/^[a-z0-9]/.test(word) ? `(?<![a-z0-9])${stem}[a-z]*` : stem, "gi");
  });
}

export const holds = (text, term) => text.search(term) >= 0;

/** The nodes that hold much of a query, best first, each with a passage. Rare words count most, as in BM25. */
export function rankByWords(nodes, textOf, terms) {
  const texts = nodes.map(textOf);
  const counts = texts.map((text) => terms.map((term) => text.match(term)?.length ?? 0));
  const weights = terms.map((_, n) => Math.log((nodes.length + 1) / (counts.filter((own) => own[n]).length + 0.5)));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const typical = texts.reduce((sum, text) => sum + text.length, 0) / nodes.length;
  const sum = (part) => weights.reduce((value, weight, n) => value + weight * part(n), 0);
  return nodes
    .map((node, row) => {
      const [own, damping] = [counts[row], 0.4 + (1.2 * texts[row].length) / typical];
      const score = sum((n) => own[n] / (own[n] + damping) + 0.4 * holds(node.title, terms[n]));
      return { node, text: texts[row], score, share: sum((n) => Math.sign(own[n])) / total };
    })
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.score - a.score)
    .filter(({ score, share }, _, [best]) => share > 0.999 || score >= best.score / 2)
    .map(({ node, text }) => [node, () => passageIn(text.slice(node.title.length), terms, weights)]);
}

/** The line that holds most of the query. */
function passageIn(text, terms, weights) {
  const worth = (line) => terms.reduce((sum, term, n) => sum + weights[n] * holds(line, term), 0);
  const best = text.split("\n").reduce((a, b) => (worth(b) > worth(a) ? b : a));
  return worth(best) ? best : "";
}

/** A passage from just before its first match, so that a short row shows why it is there. */
export function fromFirstMatch(text, terms) {
  const first = Math.min(...terms.map((term) => text.search(term)).filter((at) => at >= 0), text.length);
  const start = first > PASSAGE_LEAD && first < text.length ? first - PASSAGE_LEAD / 2 : 0;
  const shown = text.slice(start, start + PASSAGE_LENGTH).replace(/\*\*|`/g, "");
  return start ? `…${shown.replace(/^\S{0,12}\s/, "")}` : shown;
}

/** Text with the matches in it marked. Parts that are already elements are passed over. */
export function highlighted(parts, terms) {
  if (!terms.length) return parts;
  const any = new RegExp(`(${terms.map((term) => term.source).join("|")})`, "i");
  const marked = (text) => text.split(any).map((piece, n) => (n % 2 ? h("mark", piece) : piece));
  return parts.flatMap((part) => (typeof part === "string" ? marked(part) : part));
}
