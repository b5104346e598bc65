import { useEffect, useRef, useState } from "preact/hooks";
import type { Board, BoardPartName } from "../model.ts";
import { useSteadyView } from "./steady.ts";

const POLL_INTERVAL = 2000;
const PARTS: readonly BoardPartName[] = ["records", "beans", "loops"];

export interface LiveBoard {
  board: Board;
  /** Why the last poll failed. */
  problem: string | undefined;
  /** When the server last answered. It is a reference, so that a poll with no news draws nothing. */
  heardAt: { current: number };
}

/** The board as its server now has it. A page that was opened from a file never polls. */
export function useLive(first: Board): LiveBoard {
  const [board, setBoard] = useState(first);
  const [problem, setProblem] = useState<string>();
  const heardAt = useRef(first.server ? Date.now() : Date.parse(first.at));
  const holdView = useSteadyView();
  useEffect(() => {
    if (first.server === undefined) return;
    const tags = { ...first.server.tags };
    async function refresh(part: BoardPartName): Promise<void> {
      const response = await fetch(`/${part}.json`, { headers: { "if-none-match": tags[part] } });
      if (response.status === 304) return;
      if (!response.ok) throw new Error(await response.text());
      const value = await response.json();
      tags[part] = response.headers.get("etag") ?? "";
      holdView();
      setBoard((before) => ({ ...before, [part]: value ?? undefined }));
    }
    async function poll(): Promise<void> {
      try {
        await Promise.all(PARTS.map(refresh));
        heardAt.current = Date.now();
        setProblem(undefined);
      } catch (error) {
        setProblem(
          error instanceof Error && !(error instanceof TypeError) ? error.message : "baton board has stopped.",
        );
      }
      setTimeout(poll, POLL_INTERVAL);
    }
    setTimeout(poll, POLL_INTERVAL);
  }, [first, holdView]);
  return { board, problem, heardAt };
}
