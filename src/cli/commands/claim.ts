import { type ClaimResult, claim } from "#relay/acts";
import { parseEpicSentence, parseSentence } from "#relay/rules";
import { usageError } from "#system";
import { claimNext } from "#tasks";
import { command, flag, operands, orStdin } from "../args/command.ts";
import { BRANCH, INPUT_ARGS } from "../args/relay.ts";
import { uncheckedBeanId } from "../args/values.ts";

export default command({
  meta: { description: "Check the place and the inputs, take the claim, and print the task" },
  details:
    "It switches to the handed branch if no work would be lost, and posts `started`. It prints the task, Done when, the limits, how to report and finish, and whatever was written by hand. It never creates a bean. With --next, or an epic's sentence, it exits 3 if no bean is free.",
  args: {
    sentence: operands(orStdin("The sentence that you were given, or the bean's id"), {
      required: false,
      joined: true,
      read: uncheckedBeanId,
    }),
    next: flag("Take the next free bean: any, or with an id, one under that epic"),
    here: flag("In a hosted sandbox: stay on this branch, and commit the record with the work"),
    ...INPUT_ARGS,
    branch: BRANCH,
    full: flag("Print the whole bean, as `text` in the JSON has it"),
  },
  tool: { without: ["branch", "full"] },
  examples: [
    'baton claim "Do bean demo-k3x9 on branch work of repo acme/demo."',
    "baton claim --next",
    "baton claim k3x9 --copy catalogue=../catalogue",
  ],
  async run(args, context) {
    const written = args.sentence.join(" ");
    const target = (written === "-" ? await context.readStdin() : written).trim();
    const options = {
      copies: args.copy,
      clone: args.clone,
      confirm: args.confirm,
      branch: args.branch,
      here: args.here,
    };
    if (args.sentence.length === 0 && !args.next)
      throw usageError("the sentence is missing", "give the sentence, the bean's id, or --next for the next free bean");
    const sentence = parseEpicSentence(target);
    const isId = target !== "" && args.sentence.length === 1 && !/^do (?:the next )?bean /i.test(target);
    if (sentence || (args.next && (isId || args.sentence.length === 0))) {
      if (args.here)
        throw usageError(
          "nobody can see a claim that is made --here, so it cannot choose the next free bean",
          "ask for one bean's sentence; `baton sentence ID` prints it",
        );
      if (args.branch !== undefined) throw usageError("--branch is for one bean", "leave it out, or name the bean");
      return claimNext(context, sentence ? { sentence } : { under: target || undefined }, options);
    }
    if (!isId && parseSentence(target) === undefined) {
      throw usageError(
        `"${target}" is neither an id nor a whole sentence`,
        /next bean/i.test(target)
          ? 'it reads "Do the next bean under EPIC into BRANCH of repo OWNER/REPO."'
          : 'it reads "Do bean ID on branch BRANCH of repo OWNER/REPO."',
      );
    }
    return claim(context, target, options);
  },
  render: (result, _terminal, { full }) => (full ? wholeBean(result) : `${headline(result)}\n\n${result.shortBrief()}`),
});

function headline({ id, branch, already, here, switched }: ClaimResult): string {
  if (here) return `${already ? "You hold" : "Claimed"} ${id} with --here.`;
  if (already) return `You hold ${id}, whose branch is ${branch}.`;
  if (switched === undefined) return `Claimed ${id} on the branch ${branch}.`;
  return `Claimed ${id}, and switched from ${switched.from ?? "a detached HEAD"} to the branch ${switched.to}.`;
}

function wholeBean({ id, text, here }: ClaimResult): string {
  return here
    ? `${text.trimEnd()}\n\nYou work with --here, which overrides the Brief on three points. Stay on this branch, and push no other. Finish with \`baton ready ${id}\` once your work is committed. That and \`baton report\` commit a file, which travels with your work.`
    : text;
}
