import { type Environment, randomToken, stripControls } from "#system";

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape that begins a colour
const COLOUR = /\x1b\[([\d;]*m)/g;
const WIDEST_PROSE = 120;

export type Style = keyof typeof STYLES;

/** One output stream, as a renderer sees it. */
export interface Terminal {
  /** Whether the stream is a terminal, and not a pipe or a file. */
  interactive: boolean;
  width: number;
  /** Styles `text` with marks that `finish` turns into colours. Measure and pad text before painting it. */
  paint(style: Style, text: string): string;
  /** Markdown as a terminal can show it. A pipe gets it as written. */
  markdown(text: string): string;
  /** Strips escapes and control characters from `text`, and then turns the marks of `paint` into colours. */
  finish(text: string): string;
}

export function openTerminal(stream: { interactive: boolean; width: number }, environment: Environment): Terminal {
  const coloured = stream.interactive && !environment.NO_COLOR && environment.TERM !== "dumb";
  // The mark is random, so that text from a bean cannot forge it and only Baton's own colours reach the terminal.
  const mark = coloured ? randomToken(8) : "";
  return {
    ...stream,
    paint: (style, text) => (coloured ? `${mark}${STYLES[style][0]}m${text}${mark}${STYLES[style][1]}m` : text),
    markdown(text) {
      if (!stream.interactive) return text;
      const drawn = Bun.markdown.ansi(stripControls(text), {
        colors: coloured,
        columns: Math.min(stream.width, WIDEST_PROSE),
      });
      return drawn.replace(COLOUR, `${mark}$1`).trimEnd();
    },
    finish: (text) => (coloured ? stripControls(text).replaceAll(mark, "\x1b[") : stripControls(text)),
  };
}
