/** The sidecar's JSON, as far as the extension reads it. */

export interface Decision {
  id: string;
  scope: string;
  decision: string;
  rationale: string;
  constraints: string[];
  status: string;
  path?: string;
  files?: string[];
  checks?: Check[];
  reason?: string;
  line?: number;
  weak?: boolean;
  broken?: boolean;
}

export interface Check {
  kind: string;
  match?: string;
  derived?: boolean;
}

export interface Results {
  results: Decision[];
  total?: number;
  notice?: string;
}

export interface Written {
  decision: Decision | null;
  similar?: Decision[];
  checks?: { fires: number }[];
  notices?: string[];
}

export interface Overview {
  root: string;
  scopes: Record<string, number>;
  unshared: number;
}

export interface Finding {
  id: string;
  path: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  severity: "error" | "warning" | "info";
  message: string;
}

export interface HistoryEntry {
  id: string;
  at: string;
  action: string;
  title: string;
  source: string;
  agent?: string;
  user?: string;
  changes?: Record<string, { before: unknown; after: unknown }>;
}

/** A decision, and any file or folder of the project that it is in. */
export interface Target {
  uri: string;
  id: string;
}

export const IN_FORCE = ["active", "pending", "completed"];
export const OUT_OF_FORCE = ["deprecated", "proposed", "rejected", "abandoned"];
