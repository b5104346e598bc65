import authorResponse from "../../../templates/skills/baton-author-response/SKILL.md" with { type: "text" };
import coordinator from "../../../templates/skills/baton-coordinator/SKILL.md" with { type: "text" };
import executor from "../../../templates/skills/baton-executor/SKILL.md" with { type: "text" };
import handoff from "../../../templates/skills/baton-handoff/SKILL.md" with { type: "text" };
import longRun from "../../../templates/skills/baton-long-run/SKILL.md" with { type: "text" };
import reviewAuthor from "../../../templates/skills/baton-review-author/SKILL.md" with { type: "text" };
import reviewer from "../../../templates/skills/baton-reviewer/SKILL.md" with { type: "text" };

/** The text of each SKILL.md, by the name of its folder. */
export const SKILLS: Readonly<Record<string, string>> = {
  "baton-coordinator": coordinator,
  "baton-executor": executor,
  "baton-handoff": handoff,
  "baton-review-author": reviewAuthor,
  "baton-reviewer": reviewer,
  "baton-author-response": authorResponse,
  "baton-long-run": longRun,
};
