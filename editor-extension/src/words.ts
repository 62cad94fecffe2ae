/** Wording that the extension and its pages share. */

import type { Check, Decision, Trial } from "./shapes";

export function count(size: number, noun: string): string {
  return `${size.toLocaleString()} ${noun}${size === 1 ? "" : "s"}`;
}

/** The id and standing come first, as a long title is cut off. */
export function headline({ id, caveat, decision }: Decision): string {
  return `${id}${caveat ? ` (${caveat})` : ""}: ${decision}`;
}

export function subject({ match, layers, rule }: Check): string {
  return match || (layers as string[] | undefined)?.join(" > ") || (rule ? JSON.stringify(rule) : "");
}

export function outcome({ fires, covers, baselined, waived, unmatched }: Trial): string {
  if (!covers) return "Covers no file, so it can't fire.";
  const excused = [baselined && `${baselined} baselined`, waived && `${waived} waived`].filter(Boolean).join(", ");
  const idle = unmatched?.length ? ` Too few files match ${unmatched.join(", ")}.` : "";
  return `Flags ${count(fires, "place")} in the ${count(covers, "file")} that it covers${excused && ` (and ${excused})`}.${idle}`;
}
