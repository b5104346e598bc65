// Plain text in which ids are links and times are local.
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { BoardSection } from "../../model.ts";
import { cardAnchor } from "../place.ts";
import { Time } from "./time.tsx";

/** Gives the section that has a card for an id. */
export const SectionOf = createContext<(id: string) => BoardSection | undefined>(() => undefined);

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
const WORD = /(\d{4}-\d\d-\d\dT[\d:.]{8,18}Z|\w+(?:[-:/]\w+)*)/;

export function Text({ of }: { of: string }): ComponentChildren {
  const sectionOf = useContext(SectionOf);
  const parts: (string | JSX.Element)[] = [];
  let plain = "";
  for (const word of of.split(WORD)) {
    const isTime = TIME.test(word);
    if (isTime || sectionOf(word)) {
      parts.push(plain, isTime ? <Time at={word} /> : <IdLink id={word} />);
      plain = "";
    } else plain += word;
  }
  return [...parts, plain];
}

/** One of Baton's own sentences, which put code between backticks. */
export function Sentence({ of }: { of: string }): ComponentChildren {
  return of
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 === 0 ? <Text key={index} of={part} /> : <code key={index}>{part}</code>));
}

/** An id with no card on the page is no link. */
export function IdLink({ id, section }: { id: string; section?: BoardSection }): JSX.Element {
  const known = useContext(SectionOf)(id);
  if (known === undefined) return <span class="id">{id}</span>;
  return (
    <a class="id" href={`#${cardAnchor(section ?? known, id)}`}>
      {id}
    </a>
  );
}
