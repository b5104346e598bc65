import * as v from "valibot";
import { option } from "./command.ts";
import { branchName } from "./values.ts";

export const keyName = v.pipe(
  v.string(),
  v.regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, "is not up to 40 of a-z, 0-9, - and _"),
);

export const KEY_NAME = option("Keep it as a second key, which signs only with --sign-key NAME", {
  value: "NAME",
  read: keyName,
});

export const TRUST_BRANCH = option("Where enrolled keys are read; by default, the remote's default branch", {
  value: "BRANCH",
  read: branchName,
});
