// Files that git and Baton see differently, and that handoffs, captures and runs therefore leave out.
import { describeIgnored, HIDDEN_EDITS_HINT, type Repository, surveyIgnored, workOutsideSnapshot } from "#git";
import { oneLine } from "#system";
import { type Diagnosis, warning } from "./diagnosis.ts";

export async function examineUnseenFiles(repository: Repository): Promise<Diagnosis[]> {
  const [survey, { edits }] = await Promise.all([surveyIgnored(repository), workOutsideSnapshot(repository)]);
  const paths = [...survey.exposed, ...survey.committed];
  const hidden = `a run can certify no step here: ${edits.slice(0, 3).map(oneLine).join("; ")}`;
  const remedy = "if not, ignore it again, and take it out of the index and of any unpushed commit";
  return [
    ...(paths.length > 0 ? [warning("ignored", describeIgnored(survey, paths), remedy)] : []),
    ...(edits.length > 0 ? [warning("edits", hidden, HIDDEN_EDITS_HINT)] : []),
  ];
}
