import { fullRef, shortId } from "#git";
import { briefId, fullId, recordAssociation, resolveCommitFlag, toDiagnostics } from "#review";
import { usageError } from "#system";
import { option } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { REVISION, SIGN_KEY, TRACK } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { branchName, nonBlank } from "../../../args/values.ts";
import { associationDocument } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Record the commit that a revision landed as, or a branch that it belongs to" },
  schema: "association-record",
  args: {
    revision: REVISION,
    track: TRACK,
    commit: option("The commit that it landed as", { value: "COMMIT", read: nonBlank }),
    ref: option("A branch, with --head", { value: "NAME", read: branchName }),
    branch: option("The same as --ref", { value: "NAME", read: branchName }),
    head: option("Where that branch is", { value: "COMMIT", read: nonBlank }),
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review association record --revision 3f2a9c1b --track agent:codex-41 --commit HEAD"],
  async run(args, session) {
    atMostOne(args, ["commit", "ref", "branch"]);
    const { track, ref: name = args.branch } = args;
    const given = name === undefined ? (args.head === undefined ? args.commit : undefined) : args.head;
    if (given === undefined)
      throw usageError("an association is a --commit, or a --ref with its --head", "give one of the two");
    const { revision } = await session.open(args.revision);
    const { commit, tree } = await resolveCommitFlag(session.ledger.repository, name ? "--head" : "--commit", given);
    const ref = name && fullRef(name);
    const body = ref
      ? ({ type: "review.ref", payload: { track, ref, head: commit } } as const)
      : ({ type: "review.commit", payload: { track, commit, tree } } as const);
    const result = await recordAssociation(await readWriter(session, args), revision, body);
    const { id, isWithdrawn } = result;
    const withdrawn = toDiagnostics({
      association_withdrawn: isWithdrawn && "this association was withdrawn, and that is permanent",
    });
    return {
      document: {
        ...associationDocument(result),
        ...(ref
          ? { refAssociationId: fullId("assoc-ref", id), refName: ref, headOid: commit }
          : { commitAssociationId: fullId("assoc-commit", id), commitOid: commit, treeOid: tree }),
      },
      diagnostics: [...withdrawn, ...result.diagnostics],
      text: () =>
        isWithdrawn
          ? "Nothing was recorded."
          : `${briefId(ref ? "assoc-ref" : "assoc-commit", id)} ties ${briefId("rev", revision.id)} to ${ref ?? shortId(commit)}`,
    };
  },
});
