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
