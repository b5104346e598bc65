import { fullRef, shortId } from "#git";
import { asCaptured, briefId, fullId, recordAssociation, resolveCommitFlag, toDiagnostics } from "#review";
import { usageError } from "#system";
import { option } from "../../../args/command.ts";
import { atMostOne } from "../../../args/exclusive.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { REVISION, REVISION_OPERAND, readRevision, SIGN_KEY, TRACK } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { branchName, nonBlank } from "../../../args/values.ts";
import { associationDocument } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Record the commit that a revision landed as, or a branch that it belongs to" },
  schema: "association-record",
  writes: true,
  args: {
    id: REVISION_OPERAND,
    revision: REVISION,
    track: TRACK,
    commit: option("The commit that it landed as; by default HEAD, if that is exactly the revision", {
      value: "COMMIT",
      read: nonBlank,
    }),
    ref: option("A branch, with --head", { value: "NAME", read: branchName }),
    branch: option("The same as --ref", { value: "NAME", read: branchName }),
    head: option("Where that branch is", { value: "COMMIT", read: nonBlank }),
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review association record k3x9", "baton review association record 3f2a9c1b --commit main"],
  async run(args, session) {
    atMostOne(args, ["commit", "ref", "branch"]);
    const { ref: name = args.branch } = args;
    const given = name === undefined ? (args.head === undefined ? (args.commit ?? "HEAD") : undefined) : args.head;
    if (given === undefined)
      throw usageError("an association is a --commit, or a --ref with its --head", "give one of the two");
    const { revision } = await session.open(readRevision(args));
    const { commit, tree } = await resolveCommitFlag(session.ledger.repository, name ? "--head" : "--commit", given);
    const isGuessed = name === undefined && args.commit === undefined;
    if (
      isGuessed &&
      (await asCaptured(session.ledger.repository, revision, tree)) !== revision.capture.payload.target.tree
    )
      throw usageError(
        `HEAD is not ${briefId("rev", revision.id)}`,
        "commit all of it first, or name its commit with --commit",
      );
    const writer = await readWriter(session, args);
    const { track } = writer;
    const ref = name && fullRef(name);
    const body = ref
      ? ({ type: "review.ref", payload: { track, ref, head: commit } } as const)
      : ({ type: "review.commit", payload: { track, commit, tree } } as const);
    const result = await recordAssociation(writer, revision, body);
    const { id, isWithdrawn } = result;
    const withdrawn = toDiagnostics({
      association_withdrawn: isWithdrawn && "this association was withdrawn, and that is permanent",
    });
    const brief = briefId(ref ? "assoc-ref" : "assoc-commit", id);
    return {
      recorded: isWithdrawn ? undefined : brief,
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
          : `${brief} ties ${briefId("rev", revision.id)} to ${ref ?? shortId(commit)}`,
    };
  },
});
