import { abandonedScratch, type Context, plural } from "#system";
import { type Diagnosis, warning } from "./diagnosis.ts";

export function examineScratch(context: Context): Diagnosis[] {
  const { length } = abandonedScratch(context);
  if (length === 0) return [];
  const finding = `killed commands have left ${plural(length, "temporary folder")} in ${context.settings.tempFolder}`;
  return [warning("temporary", finding, "`baton prune` lists them, and `baton prune --yes` removes all that it lists")];
}
