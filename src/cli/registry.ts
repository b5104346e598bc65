import type { CommandEntry } from "./args/command.ts";

/** Every command, under its heading in help. A command's code is loaded only when it runs. */
const LOADERS: Record<string, Record<string, CommandEntry["load"]>> = {
  Beans: {
    init: () => import("./commands/init.ts"),
    create: () => import("./commands/create.ts"),
    list: () => import("./commands/list.ts"),
    show: () => import("./commands/show.ts"),
    update: () => import("./commands/update.ts"),
    delete: () => import("./commands/delete.ts"),
    archive: () => import("./commands/archive.ts"),
    query: () => import("./commands/query.ts"),
    roadmap: () => import("./commands/roadmap.ts"),
    check: () => import("./commands/check.ts"),
  },
  Coordinator: {
    assign: () => import("./commands/assign.ts"),
    sentence: () => import("./commands/sentence.ts"),
    status: () => import("./commands/status.ts"),
    note: () => import("./commands/note.ts"),
    nudge: () => import("./commands/nudge.ts"),
    cancel: () => import("./commands/cancel.ts"),
    audit: () => import("./commands/audit.ts"),
    reid: () => import("./commands/reid.ts"),
  },
  Executor: {
    claim: () => import("./commands/claim.ts"),
    work: () => import("./commands/work.ts"),
    inputs: () => import("./commands/inputs.ts"),
    report: () => import("./commands/report.ts"),
    progress: () => import("./commands/progress.ts"),
    gate: () => import("./commands/gate.ts"),
    push: () => import("./commands/push.ts"),
    purge: () => import("./commands/purge.ts"),
    ready: () => import("./commands/ready.ts"),
    release: () => import("./commands/release.ts"),
    "hooks install": () => import("./commands/hooks/install.ts"),
    "hooks pre-push": () => import("./commands/hooks/pre-push.ts"),
  },
  Verifier: {
    verify: () => import("./commands/verify.ts"),
    land: () => import("./commands/land.ts"),
    attempt: () => import("./commands/attempt.ts"),
  },
  Owner: {
    "exception grant": () => import("./commands/exception/grant.ts"),
    "exception deny": () => import("./commands/exception/deny.ts"),
  },
  Anyone: {
    board: () => import("./commands/board.ts"),
    log: () => import("./commands/log.ts"),
    wait: () => import("./commands/wait.ts"),
    "exception request": () => import("./commands/exception/request.ts"),
  },
  "The remote, and working without it": {
    sync: () => import("./commands/sync.ts"),
    fetch: () => import("./commands/fetch.ts"),
    "bundle create": () => import("./commands/bundle/create.ts"),
    "bundle apply": () => import("./commands/bundle/apply.ts"),
    prune: () => import("./commands/prune.ts"),
    doctor: () => import("./commands/doctor.ts"),
  },
  "Handoffs and forms": {
    handoff: () => import("./commands/handoff.ts"),
    resume: () => import("./commands/resume.ts"),
    "form new": () => import("./commands/form/new.ts"),
    "form check": () => import("./commands/form/check.ts"),
    "form save": () => import("./commands/form/save.ts"),
    "form list": () => import("./commands/form/list.ts"),
    "form show": () => import("./commands/form/show.ts"),
  },
  Review: {
    "review capture": () => import("./commands/review/capture.ts"),
    "review observation add": () => import("./commands/review/observation/add.ts"),
    "review observation list": () => import("./commands/review/observation/list.ts"),
    "review validation run": () => import("./commands/review/validation/run.ts"),
    "review validation add": () => import("./commands/review/validation/add.ts"),
    "review validation list": () => import("./commands/review/validation/list.ts"),
    "review input-request open": () => import("./commands/review/input-request/open.ts"),
    "review input-request list": () => import("./commands/review/input-request/list.ts"),
    "review input-request show": () => import("./commands/review/input-request/show.ts"),
    "review input-request respond": () => import("./commands/review/input-request/respond.ts"),
    "review assessment add": () => import("./commands/review/assessment/add.ts"),
    "review assessment show": () => import("./commands/review/assessment/show.ts"),
    "review association record": () => import("./commands/review/association/record.ts"),
    "review association withdraw": () => import("./commands/review/association/withdraw.ts"),
    "review association list": () => import("./commands/review/association/list.ts"),
    "review revision list": () => import("./commands/review/revision/list.ts"),
    "review revision show": () => import("./commands/review/revision/show.ts"),
    "review history": () => import("./commands/review/history.ts"),
    "review diff": () => import("./commands/review/diff.ts"),
    "review checkout": () => import("./commands/review/checkout.ts"),
    "review gate": () => import("./commands/review/gate.ts"),
  },
  Runs: {
    "run start": () => import("./commands/run/start.ts"),
    "run next": () => import("./commands/run/next.ts"),
    "run attempt": () => import("./commands/run/attempt.ts"),
    "run risk": () => import("./commands/run/risk.ts"),
    "run stop": () => import("./commands/run/stop.ts"),
    "run show": () => import("./commands/run/show.ts"),
    "run list": () => import("./commands/run/list.ts"),
    "run deliver": () => import("./commands/run/deliver.ts"),
    "run decide": () => import("./commands/run/decide.ts"),
    "run resume": () => import("./commands/run/resume.ts"),
    "run restore": () => import("./commands/run/restore.ts"),
  },
  "Keys and trust": {
    "key init": () => import("./commands/key/init.ts"),
    "key use-ssh": () => import("./commands/key/use-ssh.ts"),
    "key list": () => import("./commands/key/list.ts"),
    "key show": () => import("./commands/key/show.ts"),
    "key enroll": () => import("./commands/key/enroll.ts"),
    "key revoke": () => import("./commands/key/revoke.ts"),
    "key allowed-signers": () => import("./commands/key/allowed-signers.ts"),
    "identity whoami": () => import("./commands/identity/whoami.ts"),
    "identity delegate": () => import("./commands/identity/delegate.ts"),
    event: () => import("./commands/event.ts"),
  },
  "Agents and shells": {
    prime: () => import("./commands/prime.ts"),
    setup: () => import("./commands/setup.ts"),
    mcp: () => import("./commands/mcp.ts"),
    completion: () => import("./commands/completion.ts"),
    version: () => import("./commands/version.ts"),
  },
};

const ALIASES: Record<string, string[]> = {
  create: ["new", "c"],
  list: ["ls"],
  update: ["u"],
  delete: ["rm"],
  query: ["graphql"],
};

export const GROUPS: Readonly<Record<string, readonly CommandEntry[]>> = Object.fromEntries(
  Object.entries(LOADERS).map(([heading, loaders]) => [
    heading,
    Object.entries(loaders).map(([name, load]) => ({ name, aliases: ALIASES[name], load })),
  ]),
);

export const ENTRIES = Object.values(GROUPS).flat();

/** Only other programs call these, so help, completion and the reference leave them out. */
export const HIDDEN_ENTRIES: readonly CommandEntry[] = [
  { name: "hooks agent", load: () => import("./commands/hooks/agent.ts") },
];

/** The headings of the groups, by the word that `baton help` takes: the first of each, apart from "The". */
export const TOPICS: ReadonlyMap<string, string> = new Map(
  Object.keys(LOADERS).map((heading) => [heading.toLowerCase().replace(/^the /, "").replace(/\W.*/, ""), heading]),
);
