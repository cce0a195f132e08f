import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from './format.js';

interface ChoiceProps<Key extends string> {
  readonly label: string;
  readonly options: Readonly<Record<Key, string>>;
  readonly value: Key;
  onChange(value: NoInfer<Key>): void;
}

/** A row of buttons of which one is pressed. */
export function Choice<Key extends string>(props: ChoiceProps<Key>): JSX.Element {
  const { label, options, value, onChange } = props;
  return (
    <fieldset class="choice" aria-label={label}>
      {(Object.keys(options) as Key[]).map((key) => (
        <button key={key} type="button" aria-pressed={key === value} onClick={() => onChange(key)}>
          {options[key]}
        </button>
      ))}
    </fieldset>
  );
}

export function FileButton(props: { label: string; onFile(file: File): void }): JSX.Element {
  return (
    <label class="button">
      {props.label}
      <input
        class="unseen"
        type="file"
        onChange={({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          if (file) props.onFile(file);
          currentTarget.value = '';
        }}
      />
    </label>
  );
}

interface CardProps {
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly class?: string;
  readonly children: ComponentChildren;
}

export function Card({ title, tools, class: name = '', children }: CardProps): JSX.Element {
  return (
    <section class={`card ${name}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Problem({ children }: { children: ComponentChildren }): JSX.Element | null {
  return children ? (
    <p class="problem" role="alert">
      {children}
    </p>
  ) : null;
}

/** The start of a long list, and a button for more of it. */
export function useSome<T>(all: readonly T[], atFirst: number): [readonly T[], ComponentChildren] {
  const [limit, setLimit] = useState(atFirst);
  // The button is not worth it for a row or two.
  const shown = all.length > limit + 2 ? all.slice(0, limit) : all;
  const more = shown !== all && (
    <button type="button" class="more" onClick={() => setLimit(4 * limit)}>
      Show more of the {count(all.length)}
    </button>
  );
  return [shown, more];
}
