import { VERSION } from "./cli/version.ts";

const words = process.argv.slice(2);

// Agents run `baton --version` to see whether Baton is installed, so that path loads no other module.
if (words.length === 1 && words[0] === "--version") {
  console.log(`baton ${VERSION}`);
} else {
  for (const [signal, number] of Object.entries({ SIGHUP: 1, SIGINT: 2, SIGTERM: 15 })) {
    process.on(signal, async () => {
      const [{ endChildren }, { removeOwnScratch }] = await Promise.all([
        import("./system/process.ts"),
        import("./system/disk/scratch.ts"),
      ]);
      endChildren();
      removeOwnScratch();
      process.exit(128 + number);
    });
  }
  const { dispatch } = await import("./cli/dispatch.ts");
  process.exit(await dispatch({ words, directory: process.cwd(), environment: process.env }));
}
