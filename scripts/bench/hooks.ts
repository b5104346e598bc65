import { join } from "node:path";
import { BINARY, EMPTY, emptyProgram, newRepository, ROOT, sh, type Timing, type Trial, time, write } from "./rig.ts";

/** Each hook goes through a shell and gets its JSON on stdin, as it does from an agent. The empty program does neither. */
export function hooks(): Timing[] {
  const [idle, busy] = [newRepository("hooks-idle"), newRepository("hooks-busy")];
  const begin = `${BINARY} init; ${BINARY} setup claude; id=$(${BINARY} create "Fix paging" -d "Page 2 repeats a row." | cut -d" " -f2)
    git add -A; git commit -qm Start`;
  sh(idle, begin);
  sh(busy, `${begin}; git switch -qc work; ${BINARY} assign $id --check tests=true; ${BINARY} claim $id`);
  const input = join(ROOT, "hook-input.json");
  write(input, JSON.stringify({ session_id: "bench", stop_hook_active: false }));
  function hook(event: string, directory: string): Trial {
    const argv = ["sh", "-c", `${BINARY} hooks agent claude ${event} < ${input} || exit 1`];
    return { name: `the ${event} hook, with ${directory === idle ? "nothing" : "a claim"} held`, directory, argv };
  }
  let edits = 0;
  const prepare = (): void => write(join(busy, "work.txt"), `${edits++}\n`);
  return time(
    [
      emptyProgram(),
      ...["stop", "save", "start"].map((event) => ({ ...hook(event, idle), target: { times: 5, of: EMPTY } })),
      ...["stop", "save"].map((event) => ({ ...hook(event, busy), prepare })),
    ],
    40,
  );
}
