/** A decision's page: to read, or with a draft, to change. Nothing but Save and Discard takes a draft away. */

import { type Draft, isSame, type ToPage } from "../messages";
import type { Gone } from "../shapes";
import { button, element, fill, host, link, note, withCode } from "./dom";
import { differing, form, tidy, valuesOf } from "./form";
import { recount, tried } from "./trials";
import { view } from "./view";

const top = element("header");
const content = element("fieldset");
let shown: Extract<ToPage, { type: "show" }> | undefined;
let draft: Draft | undefined;
let gone: Gone | undefined;
let failure = "";

function draw(): void {
  content.disabled = false;
  if (shown) fill(content, draft ? form(shown.page, shown.forms, draft, keep) : view(shown.page, shown.forms, edit));
  drawTop();
}

function drawTop(): void {
  const moved = shown && draft ? differing(draft.before, valuesOf(shown.page)) : [];
  const clashing = draft ? differing(draft.before, draft.now).filter((name) => moved.includes(name)) : [];
  content.className = gone && !draft ? "gone" : "";
  fill(
    top,
    draft &&
      element("div", { className: "row" }, [
        element("b", {}, `Editing ${shown?.page.decision.id}`),
        button("Save", save, "primary"),
        button("Discard", stop, "secondary"),
      ]),
    gone &&
      note(
        "warning",
        withCode(gone.gone),
        gone.restorable && [" ", link("Restore", { type: "write", name: "restore" })],
      ),
    clashing.length > 0 &&
      note("warning", `Changed elsewhere since you began: ${clashing.join(", ")}. Saving replaces that.`),
    failure && note("warning", "Not saved. ", withCode(failure)),
  );
}

function edit(kind?: string): void {
  if (!shown) return;
  draft ??= { before: valuesOf(shown.page), now: valuesOf(shown.page) };
  if (kind) draft.now.checks.push({ kind });
  draw();
  (kind ? [...content.querySelectorAll(".check")].at(-1) : content)?.querySelector("textarea")?.focus();
}

function keep(): void {
  failure = "";
  drawTop();
  host.postMessage({ type: "draft", draft });
}

function stop(): void {
  draft = undefined;
  keep();
  draw();
  scrollTo(0, 0);
}

/** Only what the user changed is sent, so that another's edit of a different field stands. */
function save(): void {
  if (!shown || !draft || content.disabled) return;
  const { forms } = shown;
  const values: Record<string, unknown> = { ...draft.now, checks: draft.now.checks.map((check) => tidy(check, forms)) };
  const names = differing(draft.before, draft.now);
  if (!names.length) {
    stop();
    return;
  }
  content.disabled = true;
  host.postMessage({ type: "save", fields: Object.fromEntries(names.map((name) => [name, values[name]])) });
}

function show(message: NonNullable<typeof shown>): void {
  const isAnother = !isSame(message.target, shown?.target);
  const isChanged = JSON.stringify(message.page) !== JSON.stringify(shown?.page);
  shown = message;
  gone = undefined;
  host.setState(message.target);
  if (isAnother) {
    draft = message.draft;
    failure = "";
    scrollTo(0, 0);
  }
  if (isAnother || (isChanged && !draft)) draw();
  else drawTop();
}

addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  switch (message.type) {
    case "show":
      return show(message);
    case "edit":
      return edit(message.kind);
    case "tried":
      return tried(message.ticket, message.trial, message.error);
    case "recount":
      return recount();
    case "gone":
      gone = message;
      return drawTop();
    case "saved":
      failure = message.error ?? "";
      content.disabled = false;
      return failure ? drawTop() : stop();
  }
});
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey) save();
});
document.body.append(top, content);
host.postMessage({ type: "ready" });
