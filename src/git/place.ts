import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Context, Environment } from "#system";
import type { GitPlace } from "./run.ts";

/** The same place, with more variables for every git that runs there. */
export function withVariables<P extends GitPlace>(place: P, variables: Environment): P {
  const childEnvironment = { ...place.context.childEnvironment, ...variables };
  return { ...place, context: { ...place.context, childEnvironment } };
}

/** A bare repository that Baton made. Under `safe.bareRepository=explicit`, git uses one only if it is named. */
export function bareAt(context: Context, top: string): GitPlace {
  return withVariables({ context, top }, { GIT_DIR: top });
}

/** Lets git find the objects of these repositories through the object folder `objects`. */
export function borrowObjects(objects: string, gitDirectories: readonly string[]): void {
  const lines = gitDirectories.map((directory) => `${join(directory, "objects")}\n`);
  mkdirSync(join(objects, "info"), { recursive: true });
  writeFileSync(join(objects, "info/alternates"), lines.join(""));
}
