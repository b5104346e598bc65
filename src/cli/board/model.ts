// What the board's page is given. It imports nothing, because the page's code is checked without Bun's types.

export interface Board {
  /** When the page was made. */
  at: string;
  /** Undefined outside a git repository. */
  records: BoardRecords | undefined;
  beans: BeanTable;
  /** Each `work` that is running in this clone. */
  loops: LoopCard[];
  /** Set if a server keeps the page current: the ETag of each part, and the milliseconds between readings of the remote. */
  server?: { tags: Record<BoardPartName, string>; every: number };
}

export type BoardPartName = "beans" | "records" | "loops";

export interface BoardRecords {
  repo: string;
  /** The actor that the commands are for. */
  viewer: string | undefined;
  at: string;
  /** Undefined where there is no remote. `readAt` is null if it was never read. */
  remote: { readAt: string | null } | undefined;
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
  /** The same for as long as the need stands, so that what was typed into its fields stays. */
  key: string;
  kind:
    | "exception"
    | "stopped run"
    | "question"
    | "overdue"
    | "escalated"
    | "quiet run"
    | "decided run"
    | "relay"
    | "not delivered";
  /** The card to link to. */
  about: { section: BoardSection; id: string };
  title: string;
  lines: string[];
  /** Who acts, and how. */
  next: string;
  commands: OfferedCommand[];
}

export interface OfferedCommand {
  label?: string | undefined;
  /** Quoted for a shell. The fields' values go after it. */
  command: string;
  fields?: CommandField[];
}

/** A value that the reader fills in. */
export interface CommandField {
  label: string;
  /** Undefined for an operand. */
  flag?: string | undefined;
  choices?: readonly string[] | undefined;
  isOptional?: boolean;
}

/** A handoff, or a Checkpoint that is blocked. */
export interface UnfinishedCard {
  bean: string;
  heading: string;
  text: string;
  command: string;
  /** Whether the command makes whoever runs it the executor. */
  takesClaim: boolean;
}

export interface LoopCard {
  startedAt: string;
  jobs: { id: string; title: string; phase: string; since: string; activity: string }[];
  /** How the beans without a job stand: "2 landed", "1 queued". */
  totals: string[];
  /** Why nothing is being started. */
  pause: string | undefined;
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
  branch: string;
  target: string | null;
  /** Whether its work is ready or verified, and has yet to reach its target. */
  waitsToLand: boolean;
  /** Who acts next, and why. Undefined once it has ended. */
  next: { text: string; reasons: string[] } | undefined;
  /** For an executor. Undefined unless it can be claimed. */
  sentence: string | undefined;
  /** Markdown. */
  task: string | undefined;
  /** The contract's terms, each a label with its values. */
  contract: [string, string[]][];
  /** Of the evidence that waits, or of the last verdict. */
  proof: ProofCard | undefined;
  /** The size of that work, and what else was measured of it. */
  measures: string[];
  diff: (DiffCard & { heading: string }) | undefined;
  evidence: EvidenceCard[];
  timeline: (Authorship & { role: string | null; line: NoteText; remark: string | null })[];
}

export interface ProofCard {
  verdict: "proven" | "unproven" | "weakened";
  summary: string;
  /** Each list of tests that is not empty, under what it shows. */
  tests: [string, string[]][];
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
  /** Whether Baton ran it, or someone only says how it came out. Undefined if it has no result. */
  basis: "measured" | "asserted" | undefined;
  by?: string;
  command: string | undefined;
  summary: NoteText | undefined;
  output: string | undefined;
}

export interface DiffCard {
  files: DiffFile[];
  /** Why some of the diff is not here. */
  omitted: string | undefined;
  /** It prints all of the diff, with nothing hidden. */
  command: string | undefined;
}

export interface DiffFile {
  path: string;
  status: string;
  added: number;
  removed: number;
  /** Undefined where it is too long. */
  patch: string | undefined;
  /** The kinds of secret that are hidden, and the indexes of the patch's lines that had them. */
  hidden: { kinds: string[]; lines: number[] };
}

export interface ReviewCard {
  id: string;
  summary: string;
  state: "current" | "superseded" | "landed";
  verdict: string;
  /** Why `review gate` would not let it land. */
  blockers: string[];
  beans: string[];
  capture: Authorship;
  /** Whether the remote lacks the revision, or any feedback on it. */
  hasUndelivered: boolean;
  diff: DiffCard;
  notes: ReviewNote[];
  checks: CheckRow[];
}

export interface NoteText {
  text: string;
  isMarkdown: boolean;
}

export interface ReviewNote extends Authorship {
  id: string;
  kind: string;
  title: string;
  body: NoteText | undefined;
  anchor: { path: string; side?: "old" | "new"; first?: number; last?: number } | undefined;
  isUndelivered: boolean;
  replies: ReviewNote[];
}

export interface RunCard {
  id: string;
  title: string;
  state: string;
  /** The state with its step and its number of attempts. */
  stateText: string;
  bean: string | null;
  actor: string;
  heardAt: string;
  /** Whether an agent is at work on it, as far as the ledger shows. */
  isUnderWay: boolean;
  /** For a decided run: what was chosen, and who goes on. */
  waitsFor: string | undefined;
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

/** There may be 10,000 of these, so what is empty is left out, and the page works out the other end of each link. */
export interface BeanRow {
  id: string;
  title: string;
  slug: string;
  status: string;
  type: string;
  priority: string;
  tags: string[];
  body: string;
  stage: BeanStage | undefined;
  parent: string | undefined;
  blockedBy: string[] | undefined;
  blocking: string[] | undefined;
}

/** `ready` and `blocked` are as for `list`. A bean that is none of these is a draft, is taken, or is under a closed one. */
export type BeanStage = "ready" | "blocked" | "done" | "scrapped";
