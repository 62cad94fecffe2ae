/** What the extension and a decision's page say to each other. */

import type { Check, Form, Gone, Page, Place, Target, Trial } from "./shapes";

export type Values = Record<string, unknown> & { checks: Check[] };

/** An edit that is not saved yet. */
export interface Draft {
  /** The decision as it was when editing began. */
  before: Values;
  now: Values;
}

export type ToPage =
  | { type: "show"; target: Target; page: Page; forms: Form[]; draft?: Draft }
  | ({ type: "gone" } & Gone)
  | { type: "edit"; kind?: string }
  | { type: "recount" }
  | { type: "saved"; error?: string }
  | { type: "tried"; ticket: number; trial?: Trial; error?: string };

/** Each names the decision that the user saw, which is not always the one that was last asked for. */
export type Sent = FromPage & { target?: Target };

export function isSame(one?: Target, other?: Target): boolean {
  return one?.id === other?.id && one?.uri === other?.uri; // two checkouts of a repository have the same ids
}

export type FromPage =
  | { type: "ready" }
  | { type: "draft"; draft?: Draft }
  | { type: "save"; fields: object }
  | { type: "try"; ticket: number; check: Check }
  | { type: "command"; name: string }
  | { type: "write"; name: "confirmChecks" | "dropChecks" | "restore" | "baseline"; matches?: string[] }
  | { type: "forget"; path: string }
  | { type: "decision"; id: string }
  | { type: "anchor"; anchor: string }
  | ({ type: "place" } & Place);
