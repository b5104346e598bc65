import { resolve } from "node:path";
import { expandHome } from "./disk/files.ts";
import type { Rerun } from "./rerun.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Tokens, and the variables that say which host each was given for. `forge/access.ts` pairs them. */
export interface ForgeSettings {
  /** `GH_TOKEN`, then `GITHUB_TOKEN`. */
  githubToken: string | undefined;
  /** `GH_ENTERPRISE_TOKEN`, then `GITHUB_ENTERPRISE_TOKEN`. */
  enterpriseToken: string | undefined;
  /** `GH_HOST`. */
  githubHost: string | undefined;
  /** `GITHUB_SERVER_URL` and `GITHUB_API_URL`, which GitHub Actions sets. */
  githubServer: string | undefined;
  githubApi: string | undefined;
  giteaToken: string | undefined;
  giteaUrl: string | undefined;
}

/** What GitHub Actions says of the run. */
export interface CiSettings {
  /** `GITHUB_REF`. */
  ref: string | undefined;
  /** `GITHUB_HEAD_REF` and `GITHUB_BASE_REF`, which are set only for a pull request. */
  headBranch: string | undefined;
  baseBranch: string | undefined;
  /** The file in `GITHUB_STEP_SUMMARY`. */
  stepSummary: string | undefined;
}

/** What the caller chose through global flags and variables. `cli/context.ts` reads them, once. */
export interface Settings {
  /** `--as`, as typed. */
  actorFlag: string | undefined;
  /** `BATON_ACTOR_ID`, then `SHORE_ACTOR_ID`: those that are set. */
  actorVariables: readonly { name: string; value: string }[];
  /** The name of the agent that runs this command. It acts where git's user otherwise would. */
  agent: string | undefined;
  offline: boolean;
  /** Set by a command that asks a forge again and again, and does its own waiting between requests. */
  polling?: boolean;
  signing: boolean;
  signingKey: string | undefined;
  refsPrefix: string | undefined;
  /** Milliseconds that one exchange with a remote may take. */
  remoteTimeout: number | undefined;
  forges: ForgeSettings;
  ci: CiSettings;
  beansPath: string | undefined;
  beansConfig: string | undefined;
  userHome: string;
  /** `BATON_HOME`: keys, and the clones that Baton makes of inputs. */
  dataHome: string;
  cacheHome: string;
  tempFolder: string;
  handoffFolder: string;
  formsFolder: string | undefined;
  session: string | undefined;
  /** This program, for the hooks that call it. */
  executable: string;
}

/** Messages for whoever is watching. None of them is part of a result. */
export interface Progress {
  say(line: string): void;
  warn(line: string): void;
  /**
   * Sets the spinner's text, or with no argument, hides the spinner. A loop that never awaits calls this to redraw it.
   */
  doing(activity?: string): void;
  /** Pauses the spinner while `work` runs, because `work` may prompt the user. */
  aside<T>(work: () => Promise<T>): Promise<T>;
}

/** Everything that code below `cli/` may know of the world outside its arguments. */
export interface Context {
  directory: string;
  settings: Settings;
  /** The environment of child processes. It never holds the signing key. */
  childEnvironment: Environment;
  now(): Date;
  /** In [0, 1). It may be seeded, so it draws bean ids and delays, never keys or tokens. */
  random(): number;
  progress: Progress;
  rerun: Rerun;
  /** Whether there is a terminal at which to prompt a person. */
  isAttended(): boolean;
}

/** A copy of the context that may not use the network. */
export function offline<C extends Context>(context: C): C {
  return { ...context, settings: { ...context.settings, offline: true } };
}

/** A copy of the context that drops warnings, for a caller that reports the same things itself. */
export function silent<C extends Context>(context: C): C {
  return { ...context, progress: { ...context.progress, warn() {} } };
}

/** A copy of the context that uses the store at `beansPath`, whatever the user chose. */
export function withStoreAt<C extends Context>(context: C, beansPath: string): C {
  return { ...context, settings: { ...context.settings, beansPath } };
}

/** A path as it was given on the command line, where no shell may have expanded its `~`. */
export function givenPath({ directory, settings }: Context, path: string): string {
  return resolve(directory, expandHome(path, settings.userHome));
}
