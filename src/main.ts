import { VERSION } from "./cli/version.ts";

const words = process.argv.slice(2);

// Agents ask for the version to see whether Baton is there, so that answer loads nothing else.
if (words.length === 1 && words[0] === "--version") {
  console.log(`baton ${VERSION}`);
} else {
  for (const [signal, number] of [
    ["SIGHUP", 1],
    ["SIGINT", 2],
    ["SIGTERM", 15],
  ] as const) {
    process.on(signal, async () => {
      (await import("./system/process.ts")).endChildren();
      process.exit(128 + number);
    });
  }
  const { dispatch } = await import("./cli/dispatch.ts");
  process.exit(await dispatch({ words, directory: process.cwd(), environment: process.env }));
}
