import { dissect, type JsonObject, summarizePacket } from '@ibkit/dissect';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Editor } from '../bytes/editor.js';
import { layersOf } from '../bytes/layers.js';
import { Card, Problem } from '../ui/controls.js';
import type { Item } from './read-dump.js';

type Words = Pick<Item, 'title' | 'explanation' | 'problem'>;

/** What the bytes say by themselves, with no log around them. */
function wordsOf({ decoder }: NonNullable<Item['dump']>, bytes: Uint8Array): Words {
  const { explanation, problem } = decoder.decode(bytes);
  const isPacket = decoder.name === 'packet' || decoder.name === 'roce';
  const packet = isPacket && dissect(bytes, decoder.name === 'roce' ? 'ethernet' : 'infiniband');
  return {
    title: packet ? summarizePacket(packet) : decoder.name,
    explanation: explanation ?? decoder.doc,
    problem: problem && `byte ${problem.offset}: ${problem.message}`,
  };
}

/** The explanation, over the bits and fields. Edits last until the item changes. */
export function ItemView({ item }: { item: Item }): JSX.Element {
  const [edit, setEdit] = useState<{ item: Item; bytes: Uint8Array }>();
  const { dump } = item;
  const isEdited = edit?.item === item;
  const bytes = isEdited ? edit.bytes : dump?.bytes;
  const layers = useMemo(() => dump && layersOf(dump.decoder, bytes!), [dump, bytes]);
  const words = dump && (isEdited || !item.explanation) ? wordsOf(dump, bytes!) : item;
  const problem = words.problem ?? item.problem;
  return (
    <>
      <section class={`explanation ${item.tone ?? ''}`} aria-label="Explanation" aria-live="polite">
        <h2>
          {words.title} {dump?.decoder.label && <small>{dump.decoder.label}</small>}
          {isEdited && <span class="tag">edited</span>}
        </h2>
        {words.explanation && <p>{words.explanation}</p>}
        <Problem>{problem && `Problem: ${problem}`}</Problem>
      </section>
      {bytes && layers ? (
        <Editor
          bytes={bytes}
          layers={layers}
          isEdited={isEdited}
          onEdit={(edited) => setEdit(edited && { item, bytes: edited })}
        />
      ) : (
        <StatedFields fields={item.fields ?? {}} />
      )}
    </>
  );
}

function StatedFields({ fields }: { fields: JsonObject }): JSX.Element {
  return (
    <Card title="Fields" class="stated" tools={<small>The log has no whole dump of this</small>}>
      <table class="plain">
        <tbody>
          {Object.entries(fields).map(([name, value]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>
                <code>{typeof value === 'object' ? JSON.stringify(value) : value}</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
