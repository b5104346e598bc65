// The resolvers of `Mutation`. Each does what the command of that purpose does, under the same guards.

import type { GraphQLResolveInfo } from "graphql";
import {
  archiveBeans,
  type Bean,
  type BeanUpdate,
  deleteBeans,
  findBean,
  type NewBean,
  type Replacement,
  type Store,
} from "#beans";
import { BatonError, withLineFeeds } from "#system";
import { withFilesHere } from "../standing/standing.ts";
import { addBean, changeBean } from "../store/change.ts";
import { relayGuard } from "../store/guard.ts";
import { surveyStore } from "../store/survey.ts";
import { type BeanNode, StoreReader } from "./reader.ts";

type ListInput = "tags" | `${"add" | "remove"}${"Tags" | "Blocking" | "BlockedBy"}`;

/** The schema's `UpdateBeanInput`. */
interface UpdateInput
  extends Pick<BeanUpdate, "title" | "status" | "type" | "priority" | "order" | "parent" | "ifMatch">,
    Partial<Record<ListInput, string[]>> {
  body?: string;
  bodyMod?: { replace?: Replacement[]; append?: string };
}

interface LinkArguments {
  id: string;
  targetId: string;
  ifMatch?: string;
}

export interface SavedMutation {
  /** Its alias, or else its name. */
  field: string;
  id: string;
}

/** Makes one change, and gives the bean, or its id if that is all that is left to tell. */
type Write<Input> = (store: Store, input: Input) => Promise<Bean | string>;

/**
 * Each mutation is added to `saved` as soon as it is. `request` identifies the whole document, so that running it again
 * after a kill or an error repeats none of them.
 */
export function mutationResolvers(
  store: Store,
  { request, saved }: { request: string; saved: SavedMutation[] },
): object {
  async function once<Input>(write: Write<Input>, input: Input, { path }: GraphQLResolveInfo): Promise<Bean | string> {
    const field = String(path.key);
    const own = withOwnNotes(store, `${request} ${field}`);
    const { rerun, progress } = own.context;
    const [earlier] = rerun.recall("saved");
    if (earlier) progress.say(`An unfinished run of this query has saved ${field}, so it is not repeated.`);
    const result = earlier ?? (await write(own, input));
    const id = typeof result === "string" ? result : result.id;
    saved.push({ field, id });
    rerun.note("saved", id);
    return result;
  }
  function givingTrue<Input>(write: Write<Input>) {
    return async (input: Input, _context: unknown, info: GraphQLResolveInfo): Promise<boolean> => {
      await once(write, input, info);
      return true;
    };
  }
  function givingBean<Input>(write: Write<Input>, givenBody?: (input: Input) => string | undefined) {
    return async (input: Input, _context: unknown, info: GraphQLResolveInfo): Promise<BeanNode> => {
      const result = await once(write, input, info);
      // Reading the file again could give the etag of another writer's later change.
      const bean = typeof result === "string" ? findBean(store, result) : result;
      return new StoreReader(store, {}).nodeOfWritten(bean, givenBody?.(input));
    };
  }
  const link = (list: ListInput) =>
    givingBean((own, { id, targetId, ifMatch }: LinkArguments) => update(own, id, { [list]: [targetId], ifMatch }));
  return {
    createBean: givingBean(
      (own, { input }: { input: NewBean }) => create(own, input),
      ({ input }) => input.body,
    ),
    updateBean: givingBean(
      (own, { id, input }: { id: string; input: UpdateInput }) => update(own, id, input),
      ({ input }) => input.body,
    ),
    setParent: givingBean((own, { id, parentId = "", ifMatch }: { id: string; parentId?: string; ifMatch?: string }) =>
      update(own, id, { parent: parentId, ifMatch }),
    ),
    addBlocking: link("addBlocking"),
    removeBlocking: link("removeBlocking"),
    addBlockedBy: link("addBlockedBy"),
    removeBlockedBy: link("removeBlockedBy"),
    deleteBean: givingTrue(remove),
    archiveBean: givingTrue(archive),
  };
}

/** Two mutations of one document may be equal, and a rerun must not take the notes of one for the other's. */
function withOwnNotes(store: Store, scope: string): Store {
  const { rerun } = store.context;
  const scoped: typeof rerun = {
    recall: (name) => rerun.recall(`${scope} ${name}`),
    note: (name, value) => rerun.note(`${scope} ${name}`, value),
  };
  return { ...store, context: { ...store.context, rerun: scoped } };
}

function create(store: Store, input: NewBean): Promise<Bean> {
  checkTags(input.tags);
  return addBean(store, { ...input, body: input.body && withLineFeeds(input.body) });
}

function update(store: Store, id: string, input: UpdateInput): Promise<Bean> {
  const { title, status, type, priority, order, parent, ifMatch, body, bodyMod } = input;
  if (body !== undefined && bodyMod) throw exclusionError("body", "bodyMod");
  if (input.tags && (input.addTags || input.removeTags))
    throw exclusionError("tags", input.addTags ? "addTags" : "removeTags");
  checkTags(input.tags ?? input.addTags);
  return changeBean(store, {
    ...{ id, title, status, type, priority, order, parent, ifMatch },
    tags: input.tags ?? { add: input.addTags, remove: input.removeTags },
    blocking: { add: input.addBlocking, remove: input.removeBlocking },
    blockedBy: { add: input.addBlockedBy, remove: input.removeBlockedBy },
    body: {
      text: body && withLineFeeds(body),
      replace: bodyMod?.replace?.map((each) => ({ old: withLineFeeds(each.old), new: withLineFeeds(each.new) })),
      append: bodyMod?.append && withLineFeeds(bodyMod.append),
    },
  });
}

async function remove(store: Store, { id }: { id: string }): Promise<string> {
  const { beans } = await withFilesHere(store, [id], () => deleteBeans(store, [id], relayGuard(store.context)));
  return beans[0]?.id ?? id;
}

async function archive(store: Store, { id }: { id: string }): Promise<string> {
  const options = { guard: relayGuard(store.context), lagging: (await surveyStore(store)).lagging };
  const { archived, refusals } = await withFilesHere(store, [id], () => archiveBeans(store, [id], options));
  if (refusals[0]) throw refusals[0];
  return archived[0] ?? id;
}

function checkTags(tags: readonly string[] = []): void {
  if (tags.every((tag) => tag.trim() !== "")) return;
  throw new BatonError("VALIDATION_ERROR", "a tag is empty", { hint: "take it out of the list" });
}

function exclusionError(first: string, second: string): BatonError {
  return new BatonError("VALIDATION_ERROR", `${first} and ${second} exclude each other`, { hint: "give one of them" });
}
