// What the board's page is given. It imports nothing, because the page's code is checked without Bun's types.

export interface Board {
  /** Undefined outside a git repository. */
  records: BoardRecords | undefined;
  beans: BeanTable;
  /** The ETag of each part, if a server keeps the page current. */
  tags?: { beans: string; records: string };
}

export interface BoardRecords {
  repo: string;
  at: string;
  /** When the remote was last read, or null where there is none or it never was. */
  fetchedAt: string | null;
  /** One line for each thing that could not be loaded. */
  warnings: string[];
  needs: NeedCard[];
  unfinished: UnfinishedCard[];
  relays: RelayCard[];
  reviews: ReviewCard[];
  runs: RunCard[];
}

export type BoardSection = "relay" | "review" | "run" | "bean";

export interface NeedCard {
  kind: "exception" | "stopped run" | "question" | "overdue" | "escalated" | "quiet run" | "decided run" | "relay";
  /** The card to link to. */
  about: { section: BoardSection; id: string };
  title: string;
  lines: string[];
  /** Who acts, and how. */
  next: string;
  /** The actor that it waits for, unless anybody may act. */
  actor: string | undefined;
  commands: { label: string | undefined; command: string }[];
}

/** A handoff, or a Checkpoint that is blocked. */
export interface UnfinishedCard {
  bean: string;
  heading: string;
  text: string;
  command: string;
}

export type SignatureStatus = "valid" | "untrusted_key" | "unsigned" | "invalid";

export interface Authorship {
  actor: string;
  at: string;
  signature: SignatureStatus;
}

export interface RelayCard {
  id: string;
  title: string;
  state: string;
  failure: string | null;
  /** Whether the run inside its claim has stopped. */
  needsDecision: boolean;
  holder: string | null;
  sentence: string;
  /** The contract's terms, each a label with its values. */
  contract: [string, string[]][];
  evidence: EvidenceCard[];
  timeline: (Authorship & { role: string | null; line: string; remark: string | null })[];
}

export interface EvidenceCard extends Authorship {
  heading: string;
  message: string | undefined;
  commits: string[];
  results: CheckRow[];
}

export interface CheckRow {
  name: string;
  status: string;
  command: string | undefined;
  output: string | undefined;
}

export interface ReviewCard {
  id: string;
  summary: string;
  state: "current" | "superseded" | "landed";
  verdict: string;
  beans: string[];
  capture: Authorship;
  files: { path: string; status: string; added: number; removed: number; patch: string }[];
  /** Why some of the diff is not here. */
  omitted: string | undefined;
  notes: ReviewNote[];
  checks: CheckRow[];
}

export interface ReviewNote extends Authorship {
  kind: string;
  title: string;
  text: string | undefined;
  anchor: { path: string; side?: "old" | "new"; first?: number; last?: number } | undefined;
}

export interface RunCard {
  id: string;
  title: string;
  state: string;
  /** The state with its step and its number of attempts. */
  stateText: string;
  /** `failing` is null where the check gave no names: a build error, a crash or a time-out. */
  attempts: { number: number; step: string; outcome: string; failing: number | null; approach: string }[];
  /** Markdown. */
  document: string;
}

export interface BeanTable {
  rows: BeanRow[];
  /** What is wrong with the store's files. */
  faults: string[];
}

export interface BeanRow {
  id: string;
  title: string;
  status: string;
  type: string;
  priority: string;
  tags: string[];
  body: string;
}
