// The width and speed fields of PortInfo.
import type { Value } from '@ibkit/codec';
import type { PortInfo } from '@ibkit/mad';
import type { RateMasks } from '../link/negotiation.js';
import { enabledRates, supportedRates } from '../link/training.js';
import { LocalChange, reportLocalChange } from './local-changes.js';
import type { ManagedPort } from './managed.js';

const INVALID = -1;

/** What a Set asks to enable; `undefined` if a field names nothing that the port supports. */
export function wantedRates(
  port: ManagedPort,
  wanted: Value<typeof PortInfo>,
): RateMasks | undefined {
  const [can, old] = [supportedRates(port.links, port.row), enabledRates(port.links, port.row)];
  const width = maskFor(wanted.linkWidthEnabled, can.width, old.width, 255);
  const speed = maskFor(wanted.linkSpeedEnabled, can.speed, old.speed, 15);
  const extended = maskFor(wanted.linkSpeedExtEnabled, can.extended, old.extended, 31, 30);
  const extended2 = maskFor(wanted.linkSpeedExtEnabled2, can.extended2, old.extended2, 7, 6);
  if (Math.min(width, speed, extended, extended2) === INVALID) return undefined;
  return { width, speed, extended, extended2, fdr10: old.fdr10 };
}

/** `all` and `none` are the field's values for "all that are supported" and for "none". */
function maskFor(
  value: number,
  supported: number,
  old: number,
  all: number,
  none?: number,
): number {
  if (value === 0 || supported === 0) return old;
  if (value === none) return 0;
  return value === all ? supported : value & supported || INVALID;
}

/** They take effect when the link next trains. A change raises trap 144. */
export function enableRates(port: ManagedPort, masks: RateMasks): void {
  const old = enabledRates(port.links, port.row);
  const isSameSpeed =
    masks.speed === old.speed &&
    masks.extended === old.extended &&
    masks.extended2 === old.extended2 &&
    masks.fdr10 === old.fdr10;
  const changes =
    (masks.width === old.width ? 0 : LocalChange.linkWidthEnabled) |
    (isSameSpeed ? 0 : LocalChange.linkSpeedEnabled);
  if (changes === 0) return;
  port.links.settings.change(port.row, { enabledRates: masks });
  reportLocalChange(port.endPort, changes);
}
