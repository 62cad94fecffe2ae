// What a query finds: the node that it names, then the product's ranking, then any other node that has its words.

import { embedded, isPassing, source } from "./source.js";
import { holds, idSpelling, rankByWords, termsOf } from "./words.js";

const PAUSE_MILLISECONDS = 120;
const NOT_TEXT = /^(change_id|node_type|status|enforcement|source|createdAt|updatedAt|commit|article|decision)$/;

export class Search {
  #wanted = { q: "" };
  #answer = { q: "", results: [] };
  #asking = false;
  #timer;
  #last = {};

  constructor(changed) {
    this.changed = changed;
  }

  /** `matches` maps each node found, best first, to a function that gives its passage. */
  find(store, { q, status }) {
    if (!(q = q.trim())) return null;
    if (String([q, status]) !== String([this.#wanted.q, this.#wanted.status]) || store !== this.#last.store) {
      this.#wanted = { q, status };
      clearTimeout(this.#timer);
      if (source.kind !== "saved") this.#timer = setTimeout(() => this.#ask(), PAUSE_MILLISECONDS);
    }
    const [answer, last] = [this.#answer, this.#last];
    if (last.store === store && last.wanted === this.#wanted && last.answer === answer) return last.found;

    const terms = termsOf(q, store.stopWords);
    // While a word is being typed, the answer to its start is a better stand-in than an empty list.
    const ranked =
      source.kind === "saved"
        ? rankByWords(store.nodes, savedText, terms)
        : (q.startsWith(answer.q) ? answer.results : []).map(([key, text]) => [store.byKey.get(key), () => text]);
    const hasWords = (node) =>
      terms.every((term) => holds((node.text ??= `${node.title} ${node.summary} ${node.scope} ${node.themes}`), term));
    const plain = (nodes) => nodes.map((node) => [node, () => ""]);
    const matches = new Map();
    const sources = [plain(named(store, q)), ranked, plain(terms.length ? store.newest.filter(hasWords) : [])];
    for (const [node, passage] of sources.flat()) if (node && !matches.has(node)) matches.set(node, passage);

    const pending = source.kind !== "saved" && (answer.q !== q || answer.status !== status);
    const notice = answer.error ? `Only titles and summaries were searched. ${answer.error.message}` : answer.notice;
    const found = { matches, terms, pending, notice };
    this.#last = { store, wanted: this.#wanted, answer, found };
    return found;
  }

  /** Ask again if the host was out of reach. */
  recover() {
    if (this.#answer.error && isPassing(this.#answer.error)) this.#ask();
  }

  /** One question at a time, and then only the latest. */
  async #ask() {
    if (this.#asking) return;
    const wanted = this.#wanted;
    this.#asking = true;
    const answer = await source.ask("search", wanted).catch((error) => ({ results: [], error }));
    this.#answer = { ...wanted, ...answer };
    this.#asking = false;
    if (wanted !== this.#wanted) this.#ask();
    this.changed();
  }
}

/** The nodes with an id or a number, and then those whose id starts so. */
function named(store, query) {
  const [spelling, typed] = [idSpelling(query), query.toLowerCase()];
  const number = /^#?\d+$/.test(query) ? Number(query.replace("#", "")) : NaN;
  const isNamed = (node) =>
    node.key === query || node.number === number || (node.spelling ??= idSpelling(node.id)) === spelling;
  const begins = (node) =>
    /^\d/.test(query)
      ? node.spelling?.endsWith(`-${spelling}`)
      : (/[-:]/.test(typed) && node.id.toLowerCase().startsWith(typed)) ||
        (/\d$/.test(spelling) && node.spelling?.startsWith(`${spelling}-`)); // the longer id of two that clash
  return spelling ? [...store.newest.filter(isNamed), ...store.newest.filter(begins)] : [];
}

/** All the text of a node in a saved page: its title, and then a line for each paragraph or field. */
function savedText(node) {
  const ofArticle = (part) =>
    typeof part === "string"
      ? part.replaceAll("\n", " ")
      : part[2].map(ofArticle).join("") + (/^(p|li|h\d|tr|pre)$/.test(part[0]) ? "\n" : "");
  const ofValue = (value) => (typeof value === "object" ? Object.values(value ?? {}).flatMap(ofValue) : [value]);
  const detail = embedded.details[node.key];
  if (node.fullText) return node.fullText;
  const fields = Object.entries(detail).flatMap(([name, value]) => (NOT_TEXT.test(name) ? [] : ofValue(value)));
  return (node.fullText = [node.title, detail.article ? ofArticle(detail.article) : "", ...fields].join("\n"));
}
