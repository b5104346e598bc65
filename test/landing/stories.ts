// Beginnings that the tests of landing share.
import { commitFeature, protectMain, pushToMain, readyToLand } from "../kit/landing.ts";
import { prebuilt } from "../kit/team.ts";

export const UNCHECKED = ["--unchecked", "The verifier checks it"];

/** Like `deliver`, for a story that looks only at the verifier's run of the checks. */
export async function deliverUnchecked(place, id, name, script?) {
  await place.ok("claim", id);
  await commitFeature(place, name, script);
  await place.ok("ready", id, "--push", ...UNCHECKED);
}

/** The coordinator has landed the bean, and `result` is what `land` answered. */
export function landed() {
  return prebuilt(["landing/landed"], async () => {
    const story = await readyToLand();
    return { ...story, result: await story.coordinator.json("land", story.id) };
  });
}

/** The bean is ready, and `main` has moved on and takes only the pushes of `forge`. */
export function readyOnProtectedMain() {
  return prebuilt(["landing/readyOnProtectedMain"], async () => {
    const story = await readyToLand();
    const forge = await story.clone("forge");
    await protectMain(story.remote);
    await pushToMain(forge, "sed -i s/9/nine/ lines.txt");
    return { ...story, forge };
  });
}

export function verifiedOnProtectedMain() {
  return prebuilt(["landing/verifiedOnProtectedMain"], async () => {
    const story = await readyOnProtectedMain();
    await story.coordinator.ok("verify", story.id);
    return story;
  });
}
