// Who acts next on a revision that is reviewed outside a relay, and with which commands.

import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import { briefId, gateBlockers, type Review, requestObstacle } from "#review";
import { batonCommand, type CommandWord, type NextStep } from "#system";

export interface RevisionStep extends NextStep {
  role: "author" | "reviewer";
}

export function revisionStep(review: Review, bean: string): RevisionStep {
  const { revision, requests } = review;
  const [actor = revision.capture.actor] = revision.authors;
  const author = { role: "author", actor, who: `the author, ${shortActor(actor)}` } as const;
  const reviewer = { role: "reviewer", who: "a reviewer" } as const;
  const command = (...words: CommandWord[]) => batonCommand("review", ...words, "--sync");
  const diff = batonCommand("review", "diff", bean);
  const blockers = gateBlockers(review);
  if (blockers.length === 0) {
    const commands = [batonCommand("review", "gate", bean), command("association", "record", bean)];
    return { ...author, why: "pass the gate, commit and push, record the commit, then close the bean", commands };
  }
  const calls = blockers.flatMap(({ cause }) => (cause?.type === "review.assessment" ? cause : []));
  const question = requests.find((each) => ![undefined, "rejected"].includes(requestObstacle(each)));
  const answer = question && [
    command(
      ...["input-request", "respond", shortEventId(question.id)],
      ...["--outcome", { placeholder: "approved or rejected" }, "--reason", { placeholder: "ANSWER" }],
    ),
  ];
  const isForAuthor =
    question && !revision.authors.includes(question.actor) && requestObstacle(question) !== "disputed";
  if (
    calls.some(({ payload }) => payload.call === "needs-changes") ||
    requests.some((each) => requestObstacle(each) === "rejected")
  ) {
    const commands = [diff, ...((isForAuthor && answer) || []), command("capture", bean)];
    return { ...author, why: "answer the review, make the changes, and capture again", commands };
  }
  if (answer) return { ...(isForAuthor ? author : reviewer), why: "answer the question", commands: [diff, ...answer] };
  // What is left against it is needs-clarification, which waits until the author has said something.
  const hasReplied = ({ id }: { id: string }): boolean =>
    review.feedback
      .slice(review.feedback.findIndex((event) => event.id === id))
      .some((event) => revision.authors.includes(event.actor) || event.type === "review.response");
  if (!calls.every(hasReplied)) {
    const commands = [diff, command("observation", "add", bean, { placeholder: "ANSWER" })];
    return { ...author, why: "explain what the reviewer could not judge", commands };
  }
  const replaces = calls.flatMap(({ id }) => ["--replaces", briefId("assess", id)]);
  const assess = command("assessment", "add", bean, { placeholder: "accepted or needs-changes" }, ...replaces);
  return {
    ...reviewer,
    why: calls.length > 0 ? "read the answer, and call again" : "review it",
    commands: [diff, assess],
  };
}
