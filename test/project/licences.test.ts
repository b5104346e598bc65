import { expect, test } from "bun:test";
import { dependencies } from "../../package.json";
import { thirdPartyLicences } from "../../scripts/release/licences.ts";
import { PROJECT } from "../kit/sandbox.ts";

test("a release has the licence of each dependency and of theirs, and of no development tool", () => {
  const text = thirdPartyLicences(PROJECT);
  for (const [name, version] of Object.entries(dependencies)) expect(text).toContain(`\n${name} ${version}\n`);
  expect(text).toMatch(/^js-yaml \S+\n\n[^=]*Copyright/m);
  expect(text).not.toMatch(/^(typescript|playwright-core) \d/m);
});
