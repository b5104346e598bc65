import type { BatonError } from "#system";

export function jsonText(document: unknown, { pretty }: { pretty: boolean }): string {
  // JSON escapes the C0 controls only, and a terminal also obeys the C1 ones and those that reverse text.
  return JSON.stringify(document, null, pretty ? 2 : undefined).replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function errorJson({ code, message, hint, details, facts }: BatonError): Record<string, unknown> {
  return { success: false, code, error: message, hint, ...(details.length > 0 && { details }), ...facts };
}
