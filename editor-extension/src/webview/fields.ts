/** The control for one field of a decision or a check. */

import type { Field } from "../shapes";
import { button, element, fill } from "./dom";

/** It writes into `values` as the user types, and then calls `changed`. */
export function control(field: Field, values: Record<string, unknown>, changed: () => void): HTMLElement {
  const set = (value: unknown) => {
    values[field.name] = value;
    changed();
  };
  const help = field.help && element("small", {}, field.help);
  const input = widget(field, values[field.name], set);
  if (field.shape === "flag") return element("label", { className: "flag" }, input, field.label, help);
  return element(
    field.shape === "items" ? "div" : "label",
    { className: "field" },
    element("b", {}, field.label),
    help,
    input,
  );
}

function widget({ name, shape, choices = [], ...field }: Field, value: unknown, set: (value: unknown) => void) {
  switch (shape) {
    case "flag": {
      const box = element("input", { name, type: "checkbox", checked: Boolean(value ?? field.default) });
      box.onchange = () => set(box.checked);
      return box;
    }
    case "choice": {
      const options = [...(field.default ? [] : [""]), ...choices].map((one) => new Option(one || "any", one));
      const list = element("select", { name, value: String(value ?? field.default ?? "") }, options);
      list.onchange = () => set(list.value);
      return list;
    }
    case "list": {
      const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
      const box = area(name, ((value ?? []) as string[]).join("\n"), (text) => set(lines(text)));
      return Object.assign(box, { placeholder: "One on each line" });
    }
    case "items":
      return items(name, [...((value ?? []) as string[])], set);
    default:
      return area(
        name,
        typeof value === "object" ? JSON.stringify(value, null, 2) : String(value ?? ""),
        set,
        shape === "line",
      );
  }
}

function area(name: string, value: string, set: (text: string) => void, oneLine = false): HTMLTextAreaElement {
  const box = element("textarea", { name, value, rows: 1, spellcheck: false });
  box.oninput = () => set(box.value);
  if (oneLine) box.onkeydown = (event) => event.key !== "Enter" || event.shiftKey;
  return box;
}

/** A list whose items may each run over several lines. */
function items(name: string, texts: string[], set: (value: string[]) => void): HTMLElement {
  const list = element("div");
  const draw = () => {
    const rows = texts.map((text, index) => {
      const box = area(name, text, (typed) => {
        texts[index] = typed;
        set(texts.filter((one) => one.trim()));
      });
      const remove = button("Remove", () => {
        texts.splice(index, 1);
        set(texts.filter((one) => one.trim()));
        draw();
      });
      return element("div", { className: "row" }, Object.assign(box, { ariaLabel: `${name} ${index + 1}` }), remove);
    });
    const add = button("Add one", () => {
      texts.push("");
      draw();
      [...list.querySelectorAll("textarea")].at(-1)?.focus();
    });
    fill(list, rows, add);
  };
  draw();
  return list;
}
