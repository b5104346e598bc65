// Where the reader is: which cards are open, and which card the address names.
import { createContext } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { BoardSection } from "../model.ts";

export interface ReaderPlace {
  /** The anchors of the open cards. */
  open: ReadonlySet<string>;
  /** The last link that was followed. Its card comes into view once, and marks it as done. */
  visit: { anchor: string; isDone: boolean };
  toggle(anchor: string): void;
}

export const Place = createContext<ReaderPlace>({ open: new Set(), visit: { anchor: "", isDone: true }, toggle() {} });

export function cardAnchor(section: BoardSection, id: string): string {
  return `${section}-${encodeURIComponent(id)}`;
}

export function usePlace(): ReaderPlace {
  const [state, setState] = useState(() => visitAddress(new Set()));
  useEffect(() => {
    const follow = (): void => setState(({ open }) => visitAddress(open));
    addEventListener("hashchange", follow);
    // A link to the address that the page already has causes no `hashchange`.
    addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("a")?.getAttribute("href") === location.hash) follow();
    });
  }, []);
  return useMemo(() => {
    function toggle(anchor: string): void {
      const open = new Set(state.open);
      if (!open.delete(anchor)) open.add(anchor);
      if (open.has(anchor)) history.replaceState(null, "", `#${anchor}`);
      else if (location.hash === `#${anchor}`) history.replaceState(null, "", location.pathname + location.search);
      setState({ ...state, open });
    }
    return { ...state, toggle };
  }, [state]);
}

function visitAddress(open: ReadonlySet<string>): Omit<ReaderPlace, "toggle"> {
  const anchor = location.hash.slice(1);
  return { open: anchor ? new Set([...open, anchor]) : open, visit: { anchor, isDone: false } };
}
