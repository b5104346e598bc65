// New data adds, removes and moves cards. What the reader is looking at has to stay where it is on the screen.
import { useCallback, useLayoutEffect, useRef } from "preact/hooks";

interface HeldView {
  focused: Element | null;
  scrolled: number;
  /** The cards in view, the likeliest to be read first, each with its distance from the top of the window. */
  landmarks: [Element, number][];
}

/** Call the function that it returns before changing the state. The next render restores scroll and focus. */
export function useSteadyView(): () => void {
  const held = useRef<HeldView | undefined>(undefined);
  useLayoutEffect(() => {
    if (held.current) restore(held.current);
    held.current = undefined;
  });
  return useCallback(() => {
    held.current = { focused: document.activeElement, scrolled: scrollY, landmarks: findLandmarks() };
  }, []);
}

function findLandmarks(): HeldView["landmarks"] {
  // At the top of the page, a new need should come into view.
  if (scrollY === 0) return [];
  const rank = (card: Element): number =>
    2 * Number(card.hasAttribute("open")) + Number(card.contains(document.activeElement));
  return [...document.querySelectorAll(".card")]
    .map((card) => ({ card, box: card.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > 0 && box.top < innerHeight)
    .sort((a, b) => rank(b.card) - rank(a.card))
    .map(({ card, box }) => [card, box.top]);
}

function restore({ focused, scrolled, landmarks }: HeldView): void {
  // An element that is moved among its siblings loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  const [card, top = 0] = landmarks.find(([each]) => each.isConnected) ?? [];
  if (card) scrollBy(0, card.getBoundingClientRect().top - top);
  else scrollTo(scrollX, scrolled);
}
