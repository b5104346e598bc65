import {
  type Bean,
  candidateIds,
  findStore,
  findStoreInRepository,
  lookUpBean,
  missingBeanError,
  openStore,
  storesInRepository,
} from "#beans";
import { type Context, shellWord } from "#system";

/** Looks in the working tree, then for an assigned bean on its handed branch, and then in the repository's other stores. */
export async function findBeanAnywhere(context: Context, input: string): Promise<Bean> {
  const store = findStore(context);
  const here = store && lookUpBean(store, candidateIds(input, store.prefix));
  if (here !== undefined) return here;
  const { assignedElsewhere } = await import("../../relay/store/find-on-branch.ts");
  const elsewhere = await assignedElsewhere(context, input);
  if (elsewhere !== undefined) return elsewhere;
  const other = await findStoreInRepository(context, input);
  const beside = other && lookUpBean(other, candidateIds(input, other.prefix));
  if (beside !== undefined) return beside;
  // Where there is no store at all, this throws the more useful error.
  if (store === undefined && (await storesInRepository(context)).length === 0) openStore(context);
  throw missingBeanError(
    input,
    `\`baton list\` shows the ids; if it was handed over since your last fetch, \`baton log ${shellWord(input)}\` brings it`,
  );
}
