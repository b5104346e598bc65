// Saves and lists forms, as ROOT/SESSION/NAME.md.
import { existsSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { slugify } from "#beans";
import {
  BatonError,
  type Context,
  isInside,
  namesIn,
  oneLine,
  realPath,
  redact,
  sha256,
  unlessOwnError,
  usageError,
  withLock,
  writeAtomically,
} from "#system";
import { readForm } from "./read.ts";
import { FORM_TYPES, FORMS, type FormType } from "./types.ts";

export interface SavedForm {
  path: string;
  session: string;
  type: FormType;
  slug: string;
  /** Only a checkpoint has a number. */
  number?: number;
  modified: number;
}

export interface SaveFormOptions {
  type: FormType;
  text: string;
  session: string;
  slug: string | undefined;
  cycle: string | undefined;
  /** The text to make a slug from, if the session has no Task Brief. */
  fallback: string | undefined;
  /** The path of the program's Task Brief, whose slug this form must not inherit. */
  parent: string | undefined;
  /** The file names of the Task Briefs that were recorded for this form's bean, and for other beans. */
  recorded: { own: readonly string[]; others: readonly string[] } | undefined;
}

export const DEFAULT_SESSION = "default";
const CYCLE = /-[a-z]\d+$/;

export function formsRoot({ settings }: Context): string {
  const harness = join(settings.userHome, "logs/opencode-harness");
  const logs = existsSync(harness) ? harness : join(settings.userHome, "logs/baton");
  return settings.formsFolder ?? join(logs, "handoffs");
}

/** Oldest first. Backups of earlier versions are not listed. */
export function savedForms(root: string, only?: string): SavedForm[] {
  const sessions = only === undefined ? namesIn(root) : [only];
  const forms = sessions.flatMap((session) =>
    namesIn(join(root, session)).flatMap((name): SavedForm[] => {
      const path = join(root, session, name);
      const status = lstatSync(path, { throwIfNoEntry: false });
      if (!name.endsWith(".md") || /\.earlier-\d+\.md$/.test(name) || !status?.isFile()) return [];
      const parts = parseFileName(name.slice(0, -3), readFileSync(path, "utf8"));
      return [{ path, session, ...parts, modified: status.mtimeMs }];
    }),
  );
  return forms.sort((a, b) => a.modified - b.modified || (a.number ?? 0) - (b.number ?? 0));
}

/** `saved` is false if the same text was already there. `kept` is the path of the backup of an earlier version. */
export function saveForm(
  context: Context,
  options: SaveFormOptions,
): Promise<{ path: string; slug: string; saved: boolean; kept?: string }> {
  const { type, text, session } = options;
  const root = formsRoot(context);
  for (const [flag, value] of Object.entries({ session, slug: options.slug, cycle: options.cycle }))
    requireName(flag, value);
  const folder = join(root, session);
  mkdirSync(root, { recursive: true });
  if (existsSync(folder) && !isInside(realPath(root), realPath(folder))) {
    throw new BatonError("FILE_ERROR", `${folder} is a link that leads out of ${root}`, {
      hint: "give another --session",
    });
  }
  return withLock(join(context.settings.cacheHome, `forms-${sha256(realPath(root)).slice(0, 16)}.lock`), () => {
    const forms = savedForms(root, session);
    const slug = chooseSlug(options, forms);
    const sameSlug = forms.filter((form) => form.type === type && form.slug === slug);
    const same = sameSlug.findLast(({ path }) => readFileSync(path, "utf8") === text);
    if (same !== undefined) return { path: same.path, slug, saved: false };
    const number =
      type === "checkpoint" ? `-${sameSlug.reduce((most, form) => Math.max(most, form.number ?? 0), 0) + 1}` : "";
    const path = join(folder, `${slug}${FORMS[type].suffix}${number}.md`);
    const earlier = forms.find((form) => form.path === path);
    if (earlier !== undefined && earlier.type !== type) {
      throw new BatonError("EXISTS", `${path} is a ${FORMS[earlier.type].title}`, { hint: "give another --slug" });
    }
    const kept = earlier && backUp(path);
    writeAtomically(path, text, { mode: 0o644 });
    return { path, slug, saved: true, ...(kept && { kept }) };
  });
}

function chooseSlug(options: SaveFormOptions, forms: readonly SavedForm[]): string {
  const { type, slug, cycle, fallback, parent, recorded } = options;
  const inCycle = (stem: string): string =>
    cycle === undefined || stem.endsWith(`-${cycle}`) ? stem : `${stem}-${cycle}`;
  if (slug !== undefined) return inCycle(slug);
  const briefs = forms.filter((form) => form.type === "task-brief");
  const usable = briefs.filter(({ path }) => realPath(path) !== parent);
  // Agents that work side by side may share a session's folder, so its newest brief may be another bean's.
  const ofBean = usable.filter(({ path }) => recorded?.own.includes(basename(path)));
  const own = usable.filter((brief) => ofBean.includes(brief) || !recorded?.others.includes(basename(brief.path)));
  const after = (brief: SavedForm): string => inCycle(cycle ? brief.slug.replace(CYCLE, "") : brief.slug);
  const generated = fallback && (slugify(fallback.replaceAll("[redacted]", "").replace(/\s+/g, " "), 50) || "task");
  const newest = ofBean.at(-1) ?? own.at(-1);
  if (type !== "task-brief") {
    if (newest !== undefined) return after(newest);
    if (generated) return inCycle(generated);
    const message = `there is no Task Brief in this session to name the ${FORMS[type].title} after`;
    throw usageError(message, "give --slug, or save the brief first");
  }
  // A brief never takes the file of one that has another Goal.
  const goal = goalIn(options.text);
  const hasSameGoal = ({ path }: SavedForm): boolean => goalIn(readFileSync(path, "utf8")) === goal;
  const isFree = (name: string): boolean => briefs.every((brief) => brief.slug !== name || hasSameGoal(brief));
  const earlier = own.findLast(hasSameGoal) ?? newest;
  if (earlier !== undefined && isFree(after(earlier))) return after(earlier);
  for (let number = 1; ; number++) {
    const name = inCycle(`${generated || "task"}${number === 1 ? "" : `-${number}`}`);
    if (isFree(name)) return name;
  }
}

function goalIn(text: string): string {
  const read = unlessOwnError(() => readForm(FORMS["task-brief"], { text, name: "a saved brief" }));
  return oneLine(read?.entries.find(({ field }) => field.name === "Goal")?.value ?? "").toLowerCase();
}

function backUp(path: string): string {
  const earlier = readFileSync(path);
  for (let number = 1; ; number++) {
    const kept = path.replace(/\.md$/, `.earlier-${number}.md`);
    if (lstatSync(kept, { throwIfNoEntry: false }) !== undefined) continue;
    writeAtomically(kept, earlier);
    return kept;
  }
}

/** The type goes by the name's suffix, unless the title is Task Brief: a brief's slug may itself end in `-review`. */
function parseFileName(stem: string, text: string): Pick<SavedForm, "type" | "slug" | "number"> {
  const [, base = stem, number] = /^(.*-checkpoint)-(\d+)$/.exec(stem) ?? [];
  const isBrief = text.startsWith(`# ${FORMS["task-brief"].title}\n`);
  const type = (!isBrief && FORM_TYPES.findLast((each) => base.endsWith(FORMS[each].suffix))) || "task-brief";
  if (type === "task-brief") return { type, slug: stem };
  return { type, slug: base.slice(0, -FORMS[type].suffix.length), ...(number && { number: Number(number) }) };
}

export function requireName(flag: string, value: string | undefined): void {
  if (value === undefined) return;
  if (redact(value).kinds.length > 0)
    throw usageError(`the ${flag} seems to hold a secret, and would be part of a file's name`, "give another");
  const isFileName = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u.test(value) && !/\.\.|\.earlier-/.test(value);
  if (isFileName && Buffer.byteLength(value) <= 100) return;
  const hint = "use up to 100 letters, digits, dashes, underscores and single dots";
  throw usageError(`the ${flag} "${value}" cannot be part of a file's name`, hint);
}
