import { assigned, commitFix, prebuilt } from "../kit/team.ts";

/** The same machine, for which any use of the network fails and leaves a mark. */
export function onTrain(place) {
  return place.with({ BATON_OFFLINE: "1", GIT_ALLOW_PROTOCOL: "file" });
}

/** Takes repositories away while `work` runs, so that nothing can have read them. */
export async function without(place, urls, work) {
  for (const url of urls) await place.sh(`mv ${url} ${url}.away`);
  await work(onTrain(place));
  for (const url of urls) await place.sh(`mv ${url}.away ${url}`);
}

/** An executor that has claimed, reported progress and run `ready`, all with the remote away. */
export function workedOffline() {
  return prebuilt(["workedOffline"], async () => {
    const story = await assigned();
    await without(story.executor, [story.url], async (train) => {
      await train.ok("claim", story.sentence);
      await commitFix(train);
      await train.ok("progress", story.id, "Found it");
      await train.ok("ready", story.id, "-m", "Fixed");
    });
    return story;
  });
}
