import type { JSX } from 'preact';
import type { EventData } from '../../run-data.js';
import { Card, useSome } from '../ui/controls.js';
import { duration } from '../ui/format.js';
import { MARGIN } from './chart.js';
import type { Axis } from './series.js';

const ROWS = { fault: 'Faults', trap: 'Traps', sweep: 'Sweeps' };
/** Of events that are closer together than this part of the axis, one is marked. */
const FINEST = 400;

/** A row of marks for each kind of event, to go under a chart with the same axis. */
export function Marks({ events, axis }: { events: readonly EventData[]; axis: Axis }): JSX.Element {
  const placeOf = ({ timeNs }: EventData): number => Math.round(FINEST * axis.placeOf(timeNs));
  return (
    <div
      class="marks"
      style={{ gridTemplateColumns: `${MARGIN.left}px 1fr`, marginRight: `${MARGIN.right}px` }}
    >
      {Object.entries(ROWS).map(([kind, title]) => {
        const marks = new Map(
          events
            .filter((event) => event.kind === kind)
            .reverse()
            .map((event) => [placeOf(event), event]),
        );
        return [
          <small key="title">{title}</small>,
          <div key="marks">
            {[...marks].map(([place, { timeNs, text }]) => (
              <i
                key={place}
                class={kind}
                title={`${duration(timeNs)}: ${text}`}
                style={{ left: `${(100 * place) / FINEST}%` }}
              />
            ))}
          </div>,
        ];
      })}
    </div>
  );
}

export function Timeline({ events }: { events: readonly EventData[] }): JSX.Element {
  const [shown, more] = useSome(events, 10);
  return (
    <Card title="Timeline">
      <table class="plain">
        <tbody>
          {shown.map(({ timeNs, kind, text }, i) => (
            <tr key={i}>
              <td class="tight time">{duration(timeNs)}</td>
              <td class="tight">
                <i class={kind} /> {kind}
              </td>
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Card>
  );
}
