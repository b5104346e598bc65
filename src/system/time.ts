const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;

/** Milliseconds in `90s`, `30m`, `24h` or `3d`, or in `1h30m` or `1.5h`. */
export function parseDuration(text: string): number | undefined {
  if (!/^(?:\d{1,6}(?:\.\d{1,3})? ?[smhd] ?){1,4}$/.test(text.trim())) return undefined;
  const parts = [...text.matchAll(/([\d.]+) ?([smhd])/g)].map(
    ([, count, unit = ""]) => Number(count) * (UNITS[unit] ?? 0),
  );
  return Math.round(parts.reduce((sum, part) => sum + part)) || undefined;
}

/** An ISO 8601 date or time. With no zone it is UTC, so that every machine reads it alike. */
export function parseTime(text: string): Date | undefined {
  const [, day, minutes = "00:00", seconds = ":00", zone = "Z"] = TIME.exec(text.trim()) ?? [];
  if (day === undefined) return undefined;
  const time = new Date(`${day}T${minutes}${seconds}${/^(z|utc)$/i.test(zone) ? "Z" : zone}`);
  if (Number.isNaN(time.getTime())) return undefined;
  // JavaScript rolls 30 February over into March.
  return new Date(`${day}T00:00:00Z`).toISOString().startsWith(day) ? time : undefined;
}

/** UTC in whole seconds. */
export function formatTime(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, "Z");
}

/** The largest whole unit: `3d`, `5h`, `40s`. */
export function formatAge(milliseconds: number): string {
  const [unit, size] = Object.entries(UNITS).findLast(([, size]) => milliseconds >= size) ?? ["s", 1000];
  return `${Math.max(0, Math.floor(milliseconds / size))}${unit}`;
}

/** Reads `text` as a duration from `now`, or else as a time. */
export function resolveTime(text: string, now: Date): Date | undefined {
  const span = parseDuration(text);
  return span === undefined ? parseTime(text) : new Date(now.getTime() + span);
}

/** The two largest units: `3h51m`, `14m02s`, `40s`. */
export function formatSpan(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const two = (count: number): string => String(Math.floor(count) % 60).padStart(2, "0");
  if (seconds < 60) return `${seconds}s`;
  return seconds < 3600
    ? `${Math.floor(seconds / 60)}m${two(seconds)}s`
    : `${Math.floor(seconds / 3600)}h${two(seconds / 60)}m`;
}
