// The pieces that every section is made of.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Authorship, BoardSection, CheckRow, SignatureStatus } from "../model.ts";

const TONES = {
  good: ["closed", "completed", "passed", "confirmed", "finished", "landed", "valid"],
  bad: ["exception", "escalated", "failed", "errored", "invalid", "wrong-result", "out-of-protocol", "critical"],
  warn: [
    "needs-decision",
    "stopped",
    "stopped run",
    "question",
    "overdue",
    "silent",
    "partial",
    "returned",
    "untrusted_key",
    "high",
  ],
  busy: ["claimed", "ready-to-close", "verified", "in-progress", "running", "current", "decided"],
};

const SIGNATURES: Record<SignatureStatus, string> = {
  valid: "✓ signed",
  untrusted_key: "key not enrolled",
  unsigned: "unsigned",
  invalid: "✗ bad signature",
};

export function Badge({ of, children }: { of: string; children?: ComponentChildren }): JSX.Element {
  const [tone = ""] = Object.entries(TONES).find(([, words]) => words.includes(of)) ?? [];
  return <span class={`badge ${tone}`}>{children ?? of}</span>;
}

/** A section with nothing in it, and the command that would add something. */
export function Empty({ text, command }: { text: string; command: string }): JSX.Element {
  return (
    <p class="empty">
      {text} <code>{command}</code> does that.
    </p>
  );
}

export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}

export function Byline({ actor, at, signature, role }: Authorship & { role?: string | null }): JSX.Element {
  return (
    <span class="byline">
      <b>{actor}</b> {role && role !== actor && `(${role}) `}
      <Time at={at} /> <Badge of={signature}>{SIGNATURES[signature]}</Badge>
    </span>
  );
}

export function Copy({ text, label }: { text: string; label?: string }): JSX.Element {
  const [caption, setCaption] = useState("Copy");
  const code = useRef<HTMLElement>(null);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCaption("Copied");
    } catch {
      // The browser refuses access to the clipboard, so select the text for the reader to copy.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setCaption("Selected");
    }
    setTimeout(() => setCaption("Copy"), 1500);
  }
  return (
    <div class="copy">
      {label && <span class="label">{label}</span>}
      <code ref={code}>
        {text.split(/( )/).map((word, index) => (word === " " ? word : <span key={index}>{word}</span>))}
      </code>
      <button type="button" onClick={copy} aria-label={`${caption}: ${text}`} aria-live="polite">
        {caption}
      </button>
    </div>
  );
}

export function cardAnchor(section: BoardSection, id: string): string {
  return `${section}-${encodeURIComponent(id)}`;
}

export function useHash(): string {
  const [hash, setHash] = useState(location.hash.slice(1));
  useEffect(() => {
    const update = () => setHash(location.hash.slice(1));
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return hash;
}

/** The body is made only while the card is open. */
function Card<T extends { id: string }>(props: CardsProps<T> & { item: T; hash: string }): JSX.Element {
  const { item, hash, section, title, head, body } = props;
  const anchor = cardAnchor(section, item.id);
  const [open, setOpen] = useState(false);
  const summary = useRef<HTMLElement>(null);
  useEffect(() => {
    if (hash !== anchor) return;
    setOpen(true);
    summary.current?.scrollIntoView();
    summary.current?.focus();
  }, [hash, anchor]);
  return (
    <details class="card" id={anchor} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary ref={summary}>
        <span class="id">{item.id}</span>
        <span class="title">{title(item)}</span>
        {head(item)}
      </summary>
      {open && <div class="body">{body(item)}</div>}
    </details>
  );
}

const PAGE = 50;

/** Shows the first page of items, any that `isWanted` picks out, and a button for more. */
export function Paged<T>(props: {
  of: readonly T[];
  show(item: T): JSX.Element;
  isWanted?(item: T): boolean;
  page?: number;
}): JSX.Element {
  const { of: all, show, isWanted, page = PAGE } = props;
  const [count, setCount] = useState(page);
  const shown = all.filter((item, index) => index < count || isWanted?.(item));
  return (
    <>
      {shown.map(show)}
      {shown.length < all.length && (
        <button type="button" class="more" onClick={() => setCount(count + 4 * PAGE)}>
          Show more ({(all.length - shown.length).toLocaleString("en")} left)
        </button>
      )}
    </>
  );
}

interface CardsProps<T> {
  of: readonly T[];
  section: BoardSection;
  page?: number;
  keyOf?(item: T): string;
  title(item: T): string;
  /** What follows the id and the title. */
  head(item: T): ComponentChildren;
  body(item: T): ComponentChildren;
}

/** A card for each of the first items, and for the one that the URL's hash names. */
export function Cards<T extends { id: string }>(props: CardsProps<T>): JSX.Element {
  const hash = useHash();
  const { of, section, page, keyOf = ({ id }) => id } = props;
  const isInSection = hash.startsWith(`${section}-`);
  return (
    <Paged
      of={of}
      page={page}
      isWanted={({ id }) => isInSection && cardAnchor(section, id) === hash}
      show={(item) => <Card key={keyOf(item)} {...props} item={item} hash={hash} />}
    />
  );
}

export function Checks({ checks }: { checks: readonly CheckRow[] }): JSX.Element {
  return (
    <ul class="checks">
      {checks.map(({ name, status, command, output }, index) => (
        <li key={index}>
          <Badge of={status} /> <b>{name}</b> {command && <code>{command}</code>}
          {output && (
            <details open={status !== "passed"}>
              <summary>Output</summary>
              <pre>{output}</pre>
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}
