// Saying whether what is on screen is current, and on a team server, choosing the workspace.

import { $, h, prose } from "./dom.js";
import { source } from "./source.js";

const PATIENCE_MILLISECONDS = 6000;
const HOST = source.kind === "editor" ? "The language server" : "The server";

export function connection(name, label, problem = "") {
  $("#connection").className = name;
  if ($("#connection").textContent !== label) $("#connection").textContent = label;
  $("#problem").hidden = !problem;
  if ($("#problem").textContent !== problem.replaceAll("`", "")) $("#problem").replaceChildren(...prose(problem));
}

/** A host that is suspended fails nothing: it only never answers. */
export async function watched(question) {
  const complain = () => connection("offline", "No answer", `${HOST} isn't answering, so this may be out of date.`);
  const timer = setTimeout(complain, PATIENCE_MILLISECONDS);
  try {
    return await question;
  } finally {
    clearTimeout(timer);
  }
}

export function disconnected(error) {
  if (error.status === 401)
    connection("offline", "Signed out", `${error.message} Reload the page to try another token.`);
  else connection("offline", "Offline", `${error.message} This may be out of date, and the page keeps trying.`);
}

export const chosenWorkspace = new URLSearchParams(location.search).get("workspace") ?? "";
export const workspaceAddress = (workspace) => `?${new URLSearchParams({ workspace })}`;

export function offerWorkspaces(names) {
  const choices = [...new Set([chosenWorkspace, ...names])].filter(Boolean);
  const option = (value) => h("option", { value, selected: value === chosenWorkspace }, value);
  $("#switcher").replaceChildren(...choices.map(option));
  $("#switcher").hidden = !chosenWorkspace || choices.length < 2;
  $("#workspace").hidden = !$("#switcher").hidden;
  $("#switcher").onchange = ({ target }) => {
    const { value } = target;
    target.value = chosenWorkspace; // for when Back restores this page
    location.assign(workspaceAddress(value));
  };
}

export const workspaceList = (names) =>
  names.length
    ? h(
        "nav.workspaces",
        { ariaLabel: "Workspaces" },
        names.map((name) => h("a", { href: workspaceAddress(name) }, name)),
      )
    : h("p", prose("This server has no workspace yet. `decide remote init` and `decide remote push` send it one."));
