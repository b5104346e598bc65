import * as v from "valibot";
import { options } from "./command.ts";

export const snapshotId = v.pipe(
  v.string(),
  v.regex(/^[0-9a-f]{4,64}$/, "is not a snapshot's id, or 4 or more digits of one"),
);

export const ALLOW_SNAPSHOT = options("Send this snapshot, although it has a likely secret or a very large file", {
  value: "ID",
  read: snapshotId,
});
