import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "../kit/sandbox.ts";

/** The page's commands. `run(place, count)` runs the next ones, and gives the last one's stdout. */
export function reading(page, names = {}) {
  const text = readFileSync(join(PROJECT, page), "utf8");
  const left = [...text.matchAll(/^```sh\n([\s\S]*?)^```/gm)]
    .flatMap(([, block]) => block.replace(/\\\n/g, "").split("\n"))
    .filter((line) => !/^(#|$)/.test(line));
  return {
    text,
    names,
    left,
    from(start) {
      while (!left[0].startsWith(start)) left.shift();
    },
    async run(place, count = 1, exit = 0) {
      let result = { stdout: "" };
      for (const line of left.splice(0, count)) {
        const typed = Object.entries(names).reduce((sofar, [shown, real]) => sofar.replaceAll(shown, real), line);
        // The project under work is a stand-in, and so are the programs that test it.
        place.write(`${place.home}/bin/npm`, '#!/bin/sh\n[ "$1" = ci ] || grep -q exclusive paging.txt\n');
        place.write(`${place.home}/bin/bun`, "#!/bin/sh\nexit 1\n");
        result = await place.run(["sh", "-ec", `chmod +x ~/bin/*; PATH=~/bin:$PATH; ${typed}`]);
        expect(result.code, `${typed}\n${result.stderr}`).toBe(exit);
      }
      return result.stdout.trim();
    },
  };
}
