import { expect, test } from "bun:test";
import { isUrlOf, repositoryName } from "#git";

const AZURE = [
  "https://acme@dev.azure.com/acme/shop/_git/demo",
  "git@ssh.dev.azure.com:v3/acme/shop/demo",
  "https://acme.visualstudio.com/shop/_git/demo",
  "acme@vs-ssh.visualstudio.com:v3/acme/shop/demo",
];

test("a sentence that was made from one of Azure's addresses fits each of the others", () => {
  for (const made of AZURE)
    for (const url of AZURE)
      expect([made, url, isUrlOf({ gitConfig: [] }, url, repositoryName(made))]).toEqual([made, url, true]);
  expect(isUrlOf({ gitConfig: [] }, AZURE[0], "shop/other")).toBe(false);
});

test("an alias is the repository that its longest rule leads to", () => {
  const gitConfig = [
    { key: "url.https://example.com/other/.insteadof", value: "w" },
    { key: "url.https://example.com/acme/.insteadof", value: "work:" },
  ];
  expect(["acme/demo", "other/demo"].map((name) => isUrlOf({ gitConfig }, "work:demo", name))).toEqual([true, false]);
});
