// Where the data comes from: the page itself, an editor, or the server that sent the page.

import { $ } from "./dom.js";

export const embedded = JSON.parse($("#data").textContent);

/** A connection that has died in silence is given up after this long. Lint may well take longer. */
const LONGEST_WAIT = { graph: 60_000, opening: 60_000, node: 30_000, search: 60_000 };

/** Whether asking again may help. */
export const isPassing = ({ status }) => !status || status === 429 || status >= 500;

function fromPage() {
  return { kind: "saved", ask: async (_, { id }) => embedded.details[id] };
}

function fromEditor() {
  const editor = acquireVsCodeApi();
  const waiting = new Map();
  let asked = 0;
  addEventListener("message", ({ data }) => {
    if (data.type !== "answer" || !waiting.has(data.id)) return;
    const { resolve, reject } = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.error) reject(new Error(data.error));
    else resolve(data.result);
  });
  return {
    kind: "editor",
    ask: (resource, params = {}) =>
      new Promise((resolve, reject) => {
        waiting.set(++asked, { resolve, reject });
        editor.postMessage({ type: "ask", id: asked, resource, params });
      }),
    openFile: (path, line) => editor.postMessage({ type: "open", path, line }),
  };
}

function fromServer() {
  // The page's own query goes with every call. It holds the token of `decide ui`, or a team server's workspace.
  function url(path, params = {}) {
    const found = new URL(`api/${path}${location.search}`, location.origin + location.pathname);
    for (const [name, value] of Object.entries(params)) found.searchParams.set(name, value);
    return found;
  }
  return {
    kind: "server",
    async ask(resource, params) {
      const unreachable = () => Promise.reject(new Error("The server can't be reached."));
      const signal = LONGEST_WAIT[resource] && AbortSignal.timeout(LONGEST_WAIT[resource]);
      const response = await fetch(url(resource, params), { signal }).catch(unreachable);
      if (response.ok) return response.json().catch(unreachable);
      const { error } = await response.json().catch(() => ({}));
      throw Object.assign(new Error(error ?? `The server answered ${response.status}.`), { status: response.status });
    },
    documentUrl: (hash) => url(`documents/${encodeURIComponent(hash)}`),
  };
}

export const source = embedded.graph ? fromPage() : "acquireVsCodeApi" in window ? fromEditor() : fromServer();
