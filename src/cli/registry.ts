import type { Command } from "./command.ts";

export interface Entry {
  /** The path of its file under `commands/`, with a space for a slash. */
  name: string;
  aliases?: readonly string[];
  load(): Promise<{ default: Command }>;
}

/** Every command, under its heading in help. A command's code is loaded only when it runs. */
export const GROUPS: Readonly<Record<string, readonly Entry[]>> = {
  Beans: [
    { name: "init", load: () => import("./commands/init.ts") },
    { name: "create", aliases: ["new", "c"], load: () => import("./commands/create.ts") },
    { name: "list", aliases: ["ls"], load: () => import("./commands/list.ts") },
    { name: "show", load: () => import("./commands/show.ts") },
    { name: "update", aliases: ["u"], load: () => import("./commands/update.ts") },
    { name: "delete", aliases: ["rm"], load: () => import("./commands/delete.ts") },
    { name: "archive", load: () => import("./commands/archive.ts") },
    { name: "roadmap", load: () => import("./commands/roadmap.ts") },
    { name: "prime", load: () => import("./commands/prime.ts") },
    { name: "check", load: () => import("./commands/check.ts") },
  ],
  Coordinator: [
    { name: "assign", load: () => import("./commands/assign.ts") },
    { name: "sentence", load: () => import("./commands/sentence.ts") },
    { name: "status", load: () => import("./commands/status.ts") },
    { name: "note", load: () => import("./commands/note.ts") },
    { name: "nudge", load: () => import("./commands/nudge.ts") },
    { name: "cancel", load: () => import("./commands/cancel.ts") },
    { name: "audit", load: () => import("./commands/audit.ts") },
    { name: "reid", load: () => import("./commands/reid.ts") },
  ],
  Executor: [
    { name: "claim", load: () => import("./commands/claim.ts") },
    { name: "inputs", load: () => import("./commands/inputs.ts") },
    { name: "report", load: () => import("./commands/report.ts") },
    { name: "progress", load: () => import("./commands/progress.ts") },
    { name: "gate", load: () => import("./commands/gate.ts") },
    { name: "push", load: () => import("./commands/push.ts") },
    { name: "ready", load: () => import("./commands/ready.ts") },
    { name: "release", load: () => import("./commands/release.ts") },
    { name: "hooks install", load: () => import("./commands/hooks/install.ts") },
    { name: "hooks pre-push", load: () => import("./commands/hooks/pre-push.ts") },
  ],
  Verifier: [
    { name: "verify", load: () => import("./commands/verify.ts") },
    { name: "attempt", load: () => import("./commands/attempt.ts") },
  ],
  Owner: [
    { name: "exception grant", load: () => import("./commands/exception/grant.ts") },
    { name: "exception deny", load: () => import("./commands/exception/deny.ts") },
  ],
  Anyone: [
    { name: "log", load: () => import("./commands/log.ts") },
    { name: "wait", load: () => import("./commands/wait.ts") },
    { name: "exception request", load: () => import("./commands/exception/request.ts") },
  ],
  "The remote, and working without it": [
    { name: "sync", load: () => import("./commands/sync.ts") },
    { name: "fetch", load: () => import("./commands/fetch.ts") },
    { name: "bundle create", load: () => import("./commands/bundle/create.ts") },
    { name: "bundle apply", load: () => import("./commands/bundle/apply.ts") },
    { name: "doctor", load: () => import("./commands/doctor.ts") },
  ],
  "Handoffs and forms": [
    { name: "handoff", load: () => import("./commands/handoff.ts") },
    { name: "resume", load: () => import("./commands/resume.ts") },
    { name: "form new", load: () => import("./commands/form/new.ts") },
    { name: "form check", load: () => import("./commands/form/check.ts") },
    { name: "form save", load: () => import("./commands/form/save.ts") },
    { name: "form list", load: () => import("./commands/form/list.ts") },
    { name: "form show", load: () => import("./commands/form/show.ts") },
  ],
  Review: [
    { name: "review capture", load: () => import("./commands/review/capture.ts") },
    { name: "review observation add", load: () => import("./commands/review/observation/add.ts") },
    { name: "review observation list", load: () => import("./commands/review/observation/list.ts") },
    { name: "review validation run", load: () => import("./commands/review/validation/run.ts") },
    { name: "review validation add", load: () => import("./commands/review/validation/add.ts") },
    { name: "review validation list", load: () => import("./commands/review/validation/list.ts") },
    { name: "review input-request open", load: () => import("./commands/review/input-request/open.ts") },
    { name: "review input-request list", load: () => import("./commands/review/input-request/list.ts") },
    { name: "review input-request show", load: () => import("./commands/review/input-request/show.ts") },
    { name: "review input-request respond", load: () => import("./commands/review/input-request/respond.ts") },
    { name: "review assessment add", load: () => import("./commands/review/assessment/add.ts") },
    { name: "review assessment show", load: () => import("./commands/review/assessment/show.ts") },
    { name: "review association record", load: () => import("./commands/review/association/record.ts") },
    { name: "review association withdraw", load: () => import("./commands/review/association/withdraw.ts") },
    { name: "review association list", load: () => import("./commands/review/association/list.ts") },
    { name: "review revision list", load: () => import("./commands/review/revision/list.ts") },
    { name: "review revision show", load: () => import("./commands/review/revision/show.ts") },
    { name: "review history", load: () => import("./commands/review/history.ts") },
    { name: "review diff", load: () => import("./commands/review/diff.ts") },
    { name: "review checkout", load: () => import("./commands/review/checkout.ts") },
    { name: "review gate", load: () => import("./commands/review/gate.ts") },
  ],
  Runs: [
    { name: "run start", load: () => import("./commands/run/start.ts") },
    { name: "run next", load: () => import("./commands/run/next.ts") },
    { name: "run attempt", load: () => import("./commands/run/attempt.ts") },
    { name: "run risk", load: () => import("./commands/run/risk.ts") },
    { name: "run stop", load: () => import("./commands/run/stop.ts") },
    { name: "run show", load: () => import("./commands/run/show.ts") },
    { name: "run list", load: () => import("./commands/run/list.ts") },
    { name: "run deliver", load: () => import("./commands/run/deliver.ts") },
    { name: "run decide", load: () => import("./commands/run/decide.ts") },
    { name: "run resume", load: () => import("./commands/run/resume.ts") },
    { name: "run restore", load: () => import("./commands/run/restore.ts") },
  ],
  "Keys and trust": [
    { name: "key init", load: () => import("./commands/key/init.ts") },
    { name: "key use-ssh", load: () => import("./commands/key/use-ssh.ts") },
    { name: "key list", load: () => import("./commands/key/list.ts") },
    { name: "key show", load: () => import("./commands/key/show.ts") },
    { name: "key enroll", load: () => import("./commands/key/enroll.ts") },
    { name: "key revoke", load: () => import("./commands/key/revoke.ts") },
    { name: "key allowed-signers", load: () => import("./commands/key/allowed-signers.ts") },
    { name: "identity whoami", load: () => import("./commands/identity/whoami.ts") },
    { name: "identity delegate", load: () => import("./commands/identity/delegate.ts") },
    { name: "event", load: () => import("./commands/event.ts") },
  ],
  Other: [{ name: "version", load: () => import("./commands/version.ts") }],
};

export const ENTRIES: readonly Entry[] = Object.values(GROUPS).flat();
