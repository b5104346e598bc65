import { isClosed } from "../file/fields.ts";
import { statusOf } from "../standing.ts";
import type { Bean, StoreContents } from "../store.ts";
import { blockedIds, directlyBlocked } from "./readiness.ts";

/** A store's beans, indexed so that a link can be followed from either end. A link to a missing bean leads nowhere. */
export class StoreGraph {
  readonly beans: readonly Bean[];
  /** The ids of beans that have an open blocker of their own. */
  readonly directlyBlocked: ReadonlySet<string>;
  /** Those, and their descendants. */
  readonly blocked: ReadonlySet<string>;
  private readonly byId: ReadonlyMap<string, Bean>;
  private readonly byParent: ReadonlyMap<string, Bean[]>;
  private readonly byBlocked: ReadonlyMap<string, { blocker: Bean }[]>;

  constructor(contents: StoreContents) {
    const { beans } = contents;
    this.beans = beans;
    this.directlyBlocked = new Set(directlyBlocked(contents));
    this.blocked = blockedIds(contents);
    this.byId = new Map(beans.map((bean) => [bean.id, bean]));
    this.byParent = Map.groupBy(beans, ({ document }) => document.fields.parent);
    this.byBlocked = Map.groupBy(
      beans.flatMap((blocker) => blocker.document.fields.blocking.map((blocked) => ({ blocker, blocked }))),
      ({ blocked }) => blocked,
    );
  }

  parentOf({ document }: Bean): Bean | undefined {
    return this.byId.get(document.fields.parent);
  }

  childrenOf({ id }: Bean): Bean[] {
    return this.byParent.get(id) ?? [];
  }

  /** The beans in its own `blocking` list. */
  blockingOf({ document }: Bean): Bean[] {
    return this.withIds(document.fields.blocking);
  }

  /** Open or closed, whichever of the two beans stores the link. */
  blockersOf({ id, document }: Bean): Bean[] {
    const incoming = this.byBlocked.get(id)?.map(({ blocker }) => blocker.id) ?? [];
    return this.withIds([...document.fields.blocked_by, ...incoming]);
  }

  /** The nearest ancestor that is completed or scrapped. Files that were edited by hand may form a cycle. */
  closedAncestorOf(bean: Bean): Bean | undefined {
    const seen = new Set<Bean>();
    for (let above = this.parentOf(bean); above && !seen.has(above); above = this.parentOf(above)) {
      if (isClosed(statusOf(above))) return above;
      seen.add(above);
    }
    return undefined;
  }

  private withIds(ids: readonly string[]): Bean[] {
    return [...new Set(ids)].flatMap((id) => this.byId.get(id) ?? []);
  }
}
