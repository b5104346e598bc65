import { useEffect, useState } from "preact/hooks";
import type { Board } from "../model.ts";

const POLL_INTERVAL = 2000;

/** The board as its server now has it. A page that was opened from a file never polls. */
export function useLive(first: Board): { board: Board; problem: string | undefined } {
  const [board, setBoard] = useState(first);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    if (first.tags === undefined) return;
    const tags = { ...first.tags };
    async function refresh(part: "beans" | "records"): Promise<void> {
      const response = await fetch(`/${part}.json`, { headers: { "if-none-match": tags[part] } });
      if (response.status === 304) return;
      if (!response.ok) throw new Error(await response.text());
      const value = await response.json();
      tags[part] = response.headers.get("etag") ?? "";
      setBoard((before) => ({ ...before, [part]: value ?? undefined }));
    }
    async function poll(): Promise<void> {
      try {
        await Promise.all([refresh("records"), refresh("beans")]);
        setProblem(undefined);
      } catch (error) {
        const cause =
          error instanceof TypeError || !(error instanceof Error) ? "baton board has stopped." : error.message;
        setProblem(`This page is no longer current: ${cause}`);
      }
      setTimeout(poll, POLL_INTERVAL);
    }
    setTimeout(poll, POLL_INTERVAL);
  }, [first]);
  return { board, problem };
}
