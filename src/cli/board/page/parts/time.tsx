import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** In the reader's own time zone. */
export function Time({ at }: { at: string }): JSX.Element {
  const date = new Date(at);
  return (
    <time dateTime={at} title={at}>
      {Number.isNaN(date.getTime()) ? at : date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}

/** Draws its component again every second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

export function span(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => milliseconds >= each) ?? ["second", 1000];
  const count = Math.max(0, Math.floor(milliseconds / size));
  return count.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

export function ago(milliseconds: number): string {
  return milliseconds < 5000 ? "just now" : `${span(milliseconds)} ago`;
}
