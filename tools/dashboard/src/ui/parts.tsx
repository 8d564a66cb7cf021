// The small pieces that every page is made of.
import { Fragment, useState, type ReactNode } from "react";
import { targetColour } from "./colours";
import { commandLine } from "./format";

interface Children {
  children?: ReactNode;
}

export type Tone = "good" | "bad" | "warn" | "accent" | "quiet";

export function Card(props: Children & { title: string; about?: ReactNode; aside?: ReactNode }) {
  return (
    <section className="card" aria-label={props.title}>
      <header>
        <div>
          <h2>{props.title}</h2>
          {props.about && <p className="muted">{props.about}</p>}
        </div>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Stat({ label, value, children }: Children & { label: string; value: ReactNode }) {
  return (
    <div className="stat" role="group" aria-label={label}>
      <span className="muted">{label}</span>
      <strong>{value}</strong>
      <small className="muted">{children}</small>
    </div>
  );
}

export function Empty({ title, children, action }: Children & { title: string; action?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  );
}

export function Notice({ tone, children }: Children & { tone: Tone }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export const Badge = ({ tone, children }: Children & { tone: Tone }) => (
  <span className={`badge ${tone}`}>{children}</span>
);

export const Key = ({ colour, children }: Children & { colour: string }) => (
  <span className="key">
    <i style={{ background: colour }} />
    {children}
  </span>
);

/** One target, or several joined by '+'. */
export const Target = ({ id }: { id: string }) => (
  <span className="targets">
    {id.split("+").map((one, index) => (
      <Key key={index} colour={targetColour(one)}>
        {one}
      </Key>
    ))}
  </span>
);

/** Shares of one whole, each from 0 to 1. */
export const Bar = ({ parts }: { parts: [share: number, colour: string][] }) => (
  <span className="bar" aria-hidden="true">
    {parts.map(([share, colour], index) => (
      <i key={index} style={{ width: `${100 * (share || 0)}%`, background: colour }} />
    ))}
  </span>
);

export const Facts = ({ facts }: { facts: [string, ReactNode][] }) => (
  <dl className="facts">
    {facts
      .filter(([, value]) => value)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

interface ChoiceProps<T> {
  label: string;
  value: T;
  choices: [value: T, words: ReactNode][];
  onChange: (value: T) => void;
}

export function Switch<T extends string>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <div className="switch" role="group" aria-label={label}>
      {choices.map(([choice, words]) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {words}
        </button>
      ))}
    </div>
  );
}

export function Select({ label, value, choices, onChange }: ChoiceProps<string>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {choices.map(([choice, words]) => (
        <option key={choice} value={choice}>
          {words}
        </option>
      ))}
    </select>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  onEnter?: (backwards: boolean) => void;
}

export function Search({ label, value, onChange, onEnter }: SearchProps) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={`${label} ( / )`}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter") onEnter?.(event.shiftKey);
        if (event.key === "Escape") event.currentTarget.blur();
      }}
    />
  );
}

export function Command({ words }: { words: string[] }) {
  const line = commandLine(words);
  const [copied, setCopied] = useState("");
  const copy = () =>
    navigator.clipboard?.writeText(line).then(
      () => setCopied(line),
      () => setCopied(""),
    );
  return (
    <div className="command">
      <code>
        {words.map((word, index) => (
          <Fragment key={index}>
            {index > 0 && " "}
            <span>{commandLine([word])}</span>
          </Fragment>
        ))}
      </code>
      <button type="button" className="small" onClick={copy}>
        {copied === line ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
