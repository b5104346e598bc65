// Commands to copy. The board runs none of them.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { CommandField, OfferedCommand } from "../../model.ts";

/** Commands that have a field with the same label share it. */
export function Commands({ commands }: { commands: readonly OfferedCommand[] }): JSX.Element {
  const [values, setValues] = useState<Record<string, string>>({});
  const fields = new Map(commands.flatMap((each) => each.fields ?? []).map((field) => [field.label, field]));
  return (
    <>
      {[...fields.values()].map((field) => (
        <Field
          key={field.label}
          field={field}
          value={values[field.label] ?? ""}
          onChange={(value) => setValues((before) => ({ ...before, [field.label]: value }))}
        />
      ))}
      {commands.map((each) => (
        <Copy key={each.command} label={each.label} {...fillIn(each, values)} />
      ))}
    </>
  );
}

function Field(props: { field: CommandField; value: string; onChange(value: string): void }): JSX.Element {
  const { field, value, onChange } = props;
  const caption = `${field.label.charAt(0).toUpperCase()}${field.label.slice(1)}${field.isOptional ? " (optional)" : ""}`;
  if (field.choices === undefined)
    return (
      <label class="field">
        {caption}
        <input type="text" value={value} onInput={(event) => onChange(event.currentTarget.value)} />
      </label>
    );
  return (
    <label class="field">
      {caption}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {["", ...field.choices].map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    </label>
  );
}

/** `missing` names the first field that has yet to be filled. A lone dash would make the command wait for stdin. */
function fillIn(
  { command, fields = [] }: OfferedCommand,
  values: Readonly<Record<string, string>>,
): { text: string; missing: string | undefined } {
  const given = fields.map((field) => ({ ...field, value: (values[field.label] ?? "").trim().replace(/^-$/, "") }));
  const words = given
    .filter(({ value }) => value !== "")
    .sort((a, b) => Number(a.flag === undefined) - Number(b.flag === undefined))
    .map(({ flag, value }) => {
      const looksLikeFlag = value.startsWith("-");
      if (flag === undefined) return `${looksLikeFlag ? "-- " : ""}${quote(value)}`;
      return `${flag}${looksLikeFlag ? "=" : " "}${quote(value)}`;
    });
  return {
    text: [command, ...words].join(" "),
    missing: given.find(({ value, isOptional }) => value === "" && !isOptional)?.label,
  };
}

/** A backslash goes outside the quotes, since fish reads it as an escape inside them. */
function quote(text: string): string {
  return /^[\w@+:,./-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}

export function Copy({ text, label, missing }: { text: string; label?: string; missing?: string }): JSX.Element {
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
      <code ref={code} data-missing={missing}>
        {text.split(/( )/).map((word, index) => (word === " " ? word : <span key={index}>{word}</span>))}
      </code>
      <button
        type="button"
        onClick={copy}
        disabled={missing !== undefined}
        title={missing && `First fill in: ${missing}`}
        aria-label={`${caption}: ${text}`}
        aria-live="polite"
      >
        {caption}
      </button>
    </div>
  );
}
