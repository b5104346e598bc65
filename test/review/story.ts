import { prebuilt, team } from "../kit/team.ts";

export const PARSER = `${Array.from({ length: 12 }, (_, index) => `line ${index + 1}`).join("\n")}\n`;
export const AUTHOR = ["--track", "agent:codex-41"];
export const REVIEWER = ["--track", "agent:claude-41"];

/** The same place as one agent, with `review(...words)` for a review command's document. */
export function acting(place, name) {
  const agent = place.with({ SHORE_ACTOR_ID: `actor:agent:${name}` });
  return { ...agent, review: (...words) => agent.json("review", ...words) };
}

/** An author with an uncommitted change to `src/parser.rs`, which is captured as `id`. */
export async function captured() {
  const story = await prebuilt(["review/captured"], async () => {
    const crew = await team({ "src/parser.rs": PARSER });
    crew.coordinator.write("src/parser.rs", PARSER.replace("line 5", "line five"));
    const { revision } = await acting(crew.coordinator, "codex").review("capture");
    return { ...crew, id: revision.id };
  });
  return { ...story, author: acting(story.coordinator, "codex"), reviewer: acting(story.coordinator, "claude") };
}

export function assess(reviewer, id, call, ...flags) {
  return reviewer.review("assessment", "add", "--revision", id, ...REVIEWER, "--assessment", call, ...flags);
}

export function codes({ diagnostics }) {
  return diagnostics.map(({ code }) => code);
}
