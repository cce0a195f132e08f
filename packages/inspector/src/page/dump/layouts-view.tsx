import type { Field, Layout } from '@ibkit/codec';
import { DECODERS } from '@ibkit/dissect';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { counted } from '../ui/format.js';
import { VirtualList } from '../ui/virtual-list.js';
import { ItemView } from './item-view.js';
import type { Item } from './read-dump.js';

interface Entry extends Item {
  /** What a search looks through, the best place for a match first. */
  readonly words: readonly string[];
}

/** So that `wqe_counter` finds `wqeCounter`. */
const loose = (text: string): string => text.toLowerCase().replace(/[_.]/g, '');

function namesIn(field: Field): string[] {
  const parts = field.kind === 'struct' ? (field as Layout).fields : [];
  const others = [field.element ?? [], Object.values(field.cases ?? {})].flat();
  return [
    field.label ?? '',
    ...parts.flatMap((part) => [part.name, ...namesIn(part.field)]),
    ...others.flatMap(namesIn),
  ];
}

function allEntries(): Entry[] {
  return DECODERS.flatMap((decoder) => {
    const { name, label = '', doc = '', layout } = decoder;
    if (!layout) return [];
    return {
      line: 0,
      title: name,
      note: [counted(layout.size, 'byte'), doc].filter(Boolean).join(' · '),
      dump: { decoder, bytes: new Uint8Array(layout.size) },
      words: [`${name} ${label}`, `${name} ${label} ${doc} ${namesIn(layout).join(' ')}`].map(
        loose,
      ),
    };
  });
}

export function LayoutsView(): JSX.Element {
  const entries = useMemo(allEntries, []);
  const [query, setQuery] = useState('');
  const [chosen, setChosen] = useState<Entry>();
  const found = useMemo(() => {
    const terms = loose(query).split(/\s+/);
    const matching = (place: number): Entry[] =>
      entries.filter(({ words }) => terms.every((term) => words[place]!.includes(term)));
    return [...new Set([...matching(0), ...matching(1)])];
  }, [entries, query]);
  const entry = found.includes(chosen!) ? chosen : found[0];
  return (
    <div class="layouts fill">
      <section class="card" aria-label="All layouts">
        <header>
          <input
            type="search"
            aria-label="Search the layouts"
            placeholder="A layout or a field"
            value={query}
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          />
          <small role="status">{found.length}</small>
        </header>
        <VirtualList<Entry>
          label="Layouts"
          items={found}
          rowHeight={44}
          selected={entry}
          onSelect={setChosen}
          classOf={() => 'two-lines'}
        >
          {({ title, note }) => (
            <>
              <b>{title}</b>
              <small>{note}</small>
            </>
          )}
        </VirtualList>
      </section>
      <div class="fill">
        {entry ? <ItemView item={entry} /> : <p class="empty">No layout or field has that name.</p>}
      </div>
    </div>
  );
}
