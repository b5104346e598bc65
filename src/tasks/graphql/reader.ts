// The resolvers of `Query` and `Bean`. The executor takes a field from the property of that name, and calls a function.

import { posix } from "node:path";
import {
  type Bean,
  beanTimes,
  computeEtag,
  reportedBody,
  type Store,
  StoreGraph,
  type StoreListingOptions,
  splitFileName,
  statusOf,
} from "#beans";
import { loadBeans } from "../load.ts";
import { loadRecords } from "../standing/load-records.ts";
import type { RelayRecords } from "../standing/record.ts";
import { applyEpics, applyRecords, lookUpWithStanding } from "../standing/standing.ts";
import { type FilterInput, selectBeans } from "./filter.ts";

type MaybePromise<T> = T | Promise<T>;

interface FilterArguments {
  filter?: FilterInput;
}

export function queryResolvers(reader: StoreReader): object {
  return {
    bean: ({ id }: { id: string }) => reader.lookUp(id),
    beans: ({ filter }: FilterArguments) => reader.select((graph) => graph.beans, filter),
  };
}

/** Reads the whole store once, and only if a field needs more than one bean. After a write, take a new reader. */
export class StoreReader {
  private records: Promise<RelayRecords> | undefined;
  private graph: MaybePromise<StoreGraph> | undefined;

  constructor(
    private readonly store: Store,
    private readonly options: StoreListingOptions,
  ) {}

  async lookUp(input: string): Promise<BeanNode | undefined> {
    const bean = await lookUpWithStanding(this.store, input, await this.loadRecords());
    return bean && new BeanNode(bean, this);
  }

  async nodeOfWritten(bean: Bean, givenBody: string | undefined): Promise<BeanNode> {
    const records = await this.loadRecords();
    applyRecords(this.store.context, [bean], { records, elsewhere: [] });
    await applyEpics(this.store, [bean], records);
    return new BeanNode(bean, this, givenBody);
  }

  select(candidates: (graph: StoreGraph) => readonly Bean[], filter: FilterInput = {}): MaybePromise<BeanNode[]> {
    const { prefix } = this.store;
    return this.withGraph((graph) =>
      selectBeans(candidates(graph), filter, { graph, prefix }).map((bean) => new BeanNode(bean, this)),
    );
  }

  /** Synchronous once the graph is loaded, since a promise for every field would slow a long list. */
  withGraph<T>(read: (graph: StoreGraph) => T): MaybePromise<T> {
    this.graph ??= this.loadGraph();
    return this.graph instanceof StoreGraph ? read(this.graph) : this.graph.then(read);
  }

  private async loadGraph(): Promise<StoreGraph> {
    // Fields are resolved concurrently. This lets one of them bring the records' cache up to date for all.
    await this.loadRecords();
    this.graph = new StoreGraph(await loadBeans(this.store.context, this.store, this.options));
    return this.graph;
  }

  private loadRecords(): Promise<RelayRecords> {
    this.records ??= loadRecords(this.store.context);
    return this.records;
  }
}

export class BeanNode {
  readonly isDirty = false;
  readonly worktreeId = null;

  constructor(
    private readonly bean: Bean,
    private readonly reader: StoreReader,
    /** The `beans` tool echoes a body that a mutation gave, and not the file's, which has a blank line in front. */
    private readonly givenBody?: string,
  ) {}

  get id(): string {
    return this.bean.id;
  }
  get slug(): string {
    return splitFileName(posix.basename(this.bean.path)).slug;
  }
  get path(): string {
    return this.bean.path;
  }
  get title(): string {
    return this.bean.document.fields.title;
  }
  get status(): string {
    return statusOf(this.bean);
  }
  get fileStatus(): string {
    return this.bean.document.fields.status;
  }
  get type(): string {
    return this.bean.document.fields.type;
  }
  get priority(): string {
    return this.bean.document.fields.priority;
  }
  get tags(): string[] {
    return this.bean.document.fields.tags;
  }
  get createdAt(): string | undefined {
    return beanTimes(this.bean).created;
  }
  get updatedAt(): string | undefined {
    return beanTimes(this.bean).updated;
  }
  get body(): string {
    return this.givenBody ?? reportedBody(this.bean.document.body);
  }
  get order(): string {
    return this.bean.document.fields.order;
  }
  get etag(): string {
    return this.bean.etag ?? computeEtag(this.bean.bytes);
  }
  get parentId(): string | undefined {
    return this.bean.document.fields.parent || undefined;
  }
  get blockingIds(): string[] {
    return this.bean.document.fields.blocking;
  }
  get blockedByIds(): string[] {
    return this.bean.document.fields.blocked_by;
  }
  get relay(): object | undefined {
    const relay = this.bean.standing?.relay;
    return relay && { ...relay, stoppedRun: relay.stopped_run };
  }
  get elsewhere(): boolean {
    return this.bean.standing?.isElsewhere ?? false;
  }
  get conflicted(): boolean {
    return this.bean.document.conflictLine !== undefined;
  }

  parent(): MaybePromise<BeanNode | undefined> {
    return this.reader.withGraph((graph) => {
      const parent = graph.parentOf(this.bean);
      return parent && new BeanNode(parent, this.reader);
    });
  }
  children({ filter }: FilterArguments): MaybePromise<BeanNode[]> {
    return this.reader.select((graph) => graph.childrenOf(this.bean), filter);
  }
  blocking({ filter }: FilterArguments): MaybePromise<BeanNode[]> {
    return this.reader.select((graph) => graph.blockingOf(this.bean), filter);
  }
  blockedBy({ filter }: FilterArguments): MaybePromise<BeanNode[]> {
    return this.reader.select((graph) => graph.blockersOf(this.bean), filter);
  }
  implicitStatus(): MaybePromise<string | undefined> {
    return this.reader.withGraph((graph) => {
      const ancestor = graph.closedAncestorOf(this.bean);
      return ancestor && statusOf(ancestor);
    });
  }
  implicitStatusFrom(): MaybePromise<string | undefined> {
    return this.reader.withGraph((graph) => graph.closedAncestorOf(this.bean)?.id);
  }
}
