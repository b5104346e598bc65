// Creating and changing a bean under the relay's guards, for the commands and the GraphQL mutations alike.

import { type Bean, type BeanUpdate, createBean, type NewBean, type Store, updateBean } from "#beans";
import { mayBeInRelay } from "#relay/store";
import { beansElsewhere, withFilesHere } from "../standing/standing.ts";
import { withCancelledBean } from "../standing/take-back.ts";
import { relayGuard } from "./guard.ts";
import { warnIfStranded } from "./stranded.ts";

export async function addBean(store: Store, wanted: NewBean): Promise<Bean> {
  const { context } = store;
  if (await mayBeInRelay(context)) await (await import("../../relay/acts/guard.ts")).guardCreate(context);
  const hasLinks = wanted.parent || wanted.blocking?.length || wanted.blockedBy?.length;
  const elsewhere = hasLinks ? await beansElsewhere(store) : [];
  const bean = await createBean(store, wanted, { now: context.now, random: context.random, elsewhere });
  await warnIfStranded(store, bean, { parent: wanted.parent });
  return bean;
}

export async function changeBean(store: Store, update: BeanUpdate): Promise<Bean> {
  const { context } = store;
  const addsLinks = update.parent || update.blocking?.add?.length || update.blockedBy?.add?.length;
  const options = {
    now: context.now,
    guard: relayGuard(context),
    elsewhere: addsLinks ? await beansElsewhere(store) : [],
  };
  const bean = await withFilesHere(store, [update.id], () =>
    withCancelledBean(store, update.id, () => updateBean(store, update, options)),
  );
  await warnIfStranded(store, bean, update);
  return bean;
}
