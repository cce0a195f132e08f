// The width and speed fields of PortInfo.
import type { Input, Value } from '@ibkit/codec';
import type { PortInfo } from '@ibkit/mad';
import type { RateMasks } from '../link/negotiation.js';
import { SPEEDS, WIDTH_BITS } from '../link/rate.js';
import { enabledRates, supportedRates } from '../link/training.js';
import type { Port } from '../port.js';
import { LocalChange, reportLocalChange } from './local-changes.js';

/** Each field that enables rates, and its values for "all that are supported" and for "none". */
const ENABLING = [
  { mask: 'width', field: 'linkWidthEnabled', all: 255, none: undefined },
  { mask: 'speed', field: 'linkSpeedEnabled', all: 15, none: undefined },
  { mask: 'extended', field: 'linkSpeedExtEnabled', all: 31, none: 30 },
  { mask: 'extended2', field: 'linkSpeedExtEnabled2', all: 7, none: 6 },
] as const;

export function describeRates(port: Port, info: Input<typeof PortInfo>): void {
  const supported = supportedRates(port);
  const enabled = enabledRates(port);
  const [base, extended, extended2] = SPEEDS.get(port.rate.speed)!.bits;
  info.linkWidthActive = WIDTH_BITS.get(port.rate.width)!;
  info.linkSpeedActive = base;
  info.linkSpeedExtActive = extended;
  info.linkSpeedExtActive2 = extended2;
  info.linkWidthSupported = supported.width;
  info.linkSpeedSupported = supported.speed;
  info.linkSpeedExtSupported = supported.extended;
  info.linkSpeedExtSupported2 = supported.extended2;
  info.linkWidthEnabled = enabled.width;
  info.linkSpeedEnabled = enabled.speed;
  info.linkSpeedExtEnabled = enabled.extended;
  info.linkSpeedExtEnabled2 = enabled.extended2;
}

/** What a Set asks to enable; `undefined` if a field names nothing that the port supports. */
export function wantedRates(port: Port, wanted: Value<typeof PortInfo>): RateMasks | undefined {
  const supported = supportedRates(port);
  const masks = { ...enabledRates(port) };
  for (const { mask, field, all, none } of ENABLING) {
    const value = wanted[field];
    if (value === 0 || supported[mask] === 0) continue;
    masks[mask] = value === none ? 0 : value === all ? supported[mask] : value & supported[mask];
    if (masks[mask] === 0 && value !== none) return undefined;
  }
  return masks;
}

/** They take effect when the link next trains. A change raises trap 144. */
export function enableRates(port: Port, masks: RateMasks): void {
  const old = enabledRates(port);
  let changes = 0;
  for (const mask of ['width', 'speed', 'extended', 'extended2', 'fdr10'] as const) {
    if (masks[mask] === old[mask]) continue;
    changes |= mask === 'width' ? LocalChange.linkWidthEnabled : LocalChange.linkSpeedEnabled;
  }
  if (changes === 0) return;
  port.configure({ enabledRates: masks });
  reportLocalChange(port.endPort, changes);
}
