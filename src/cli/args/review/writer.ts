import { existsSync } from "node:fs";
import * as v from "valibot";
import { DEFAULT_KEY, isAgent, keyPath, requireKey, signWithFile } from "#identity";
import { defaultTrack, type Writer } from "#review";
import { givenPath } from "#system";
import { currentActor } from "#tasks";
import { keyName } from "../key.ts";
import type { ReviewSession } from "./command.ts";

/** The actor with its track, and with the key that `--sign-key` names by its name or its file. */
export async function readWriter(
  session: ReviewSession,
  args: { "sign-key": string | undefined; track?: string | undefined },
): Promise<Writer & { track: string }> {
  const writer = await readSigner(session, args);
  return { ...writer, track: args.track ?? defaultTrack(writer.actor) };
}

async function readSigner(
  { ledger, context }: ReviewSession,
  args: { "sign-key": string | undefined },
): Promise<Writer> {
  const actor = await currentActor(ledger);
  const file = args["sign-key"];
  if (file === undefined) return { ledger, actor };
  const path = givenPath(context, file);
  if (existsSync(path) || !v.is(keyName, file))
    return { ledger, actor, sign: await signWithFile(context, actor, path) };
  // An agent's default key is made at its first write, so it need not exist yet.
  if (file !== DEFAULT_KEY || !isAgent(actor)) requireKey(context, actor, file);
  if (file === DEFAULT_KEY) return { ledger, actor };
  return { ledger, actor, sign: await signWithFile(context, actor, keyPath(context, actor, file)) };
}
