import { join } from "node:path";
import { compile } from "../build.ts";
import { BINARY, newRepository, ROOT, run, type Timing, time, write } from "./rig.ts";

const EMPTY = "an empty compiled Bun program";
const BODY = "A dropped connection loses the file.\n\n- [ ] Retry three times\n- [ ] Say so in the log\n\n".repeat(20);

export function store(): Timing[] {
  write(join(ROOT, "empty.ts"), "");
  compile(join(ROOT, "empty.ts"), join(ROOT, "empty"));
  const directory = newRepository("demo");
  run(directory, BINARY, "init");
  const created = Array.from({ length: 250 }, (_, index) =>
    run(directory, BINARY, "create", `Retry failed upload ${index + 1}`, "-d", BODY),
  );
  return time(
    [
      { name: EMPTY, directory, argv: [join(ROOT, "empty")] },
      { name: "--version", directory, argv: [BINARY, "--version"], target: { times: 2, of: EMPTY } },
      {
        name: "show, 250 beans",
        directory,
        argv: [BINARY, "show", created.at(-1)?.split(" ")[1] ?? ""],
        target: { times: 6, of: EMPTY },
      },
    ],
    300,
  );
}
