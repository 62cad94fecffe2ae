/** The sidecar's JSON, as far as the extension reads it. */

/** Every reply says which project answered. */
export interface Project {
  root: string;
  project: string;
}

export type Action = "edit" | "supersede" | "deprecate" | "activate" | "delete";

export interface Decision {
  id: string;
  /** The identity that outlives a change of id. Search results have none. */
  key?: string;
  scope: string;
  decision: string;
  rationale: string;
  constraints: string[];
  status: string;
  enforcement?: "checked" | "guidance" | "open";
  /** Why it doesn't bind here, if it doesn't. */
  caveat?: string;
  actions?: Action[];
  path?: string;
  files?: string[];
  when?: string[];
  guidance?: string;
  pinned?: string[];
  dismissed?: string[];
  reason?: string;
  line?: number;
  weak?: boolean;
  broken?: boolean;
}

/** Its other fields are those of its kind's Form. */
export interface Check {
  kind: string;
  match?: string;
  files?: string[];
  derived?: boolean;
  [field: string]: unknown;
}

export interface Field {
  name: string;
  label: string;
  help: string;
  shape: "line" | "text" | "list" | "items" | "choice" | "flag" | "object";
  choices?: string[];
  default?: string | boolean;
  required?: boolean;
}

export interface Form {
  kind: string;
  title: string;
  fields: Field[];
}

export interface Trial {
  fires: number;
  covers: number;
  findings: { path: string; line: number; text: string }[];
  baselined?: number;
  waived?: number;
  unmatched?: string[];
}

export interface Page extends Project {
  decision: Decision;
  checks: Check[];
  about: string;
  isAdr: boolean;
  outdated: boolean;
  lineage: Record<string, Decision[]>;
  /** Made by the sidecar, with no link, image or HTML of the decision's own. */
  html: string;
}

export interface Gone {
  gone: string;
  restorable?: boolean;
}

export interface Results extends Project {
  results: Decision[];
  notice?: string;
}

export interface Summary extends Project {
  summary: string;
}

export interface Written extends Summary {
  decision: (Decision & { change_id: string }) | null;
  similar?: Decision[];
  checks?: { derived: boolean }[];
}

export interface Place {
  path: string;
  line?: number;
}

export interface Finding extends Place {
  id: string;
  severity: "error" | "warning" | "info";
  message: string;
}

export interface Findings extends Project {
  findings: Finding[];
  total: number;
  /** How many of them fail nothing. */
  advice: number;
  files: number;
  notices: string[];
}

export interface Waiver extends Place {
  id: string;
  reason: string;
  stale: boolean;
}

export interface HistoryEntry {
  id: string;
  key: string;
  at: string;
  action: string;
  title: string;
  source: string;
  agent?: string;
  user?: string;
  inWords: string;
}

/** A decision, and any file or folder of the project that it is in. */
export interface Target {
  uri: string;
  id: string;
}
