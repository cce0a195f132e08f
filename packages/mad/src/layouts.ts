import type { Field, Layout } from '@ibkit/codec';
import { CLASSES } from './classes.js';
import { MadHeader } from './header.js';
import { IpCmHeader } from './ip-cm.js';
import { VendorNotice, VendorSmpNotice } from './notice.js';
import { RmppAck, RmppHeader, VendorHeader } from './rmpp.js';

function collect(field: Field | undefined, found: Set<Layout>): void {
  if (!field || found.has(field as Layout)) return;
  if (field.kind === 'struct') {
    found.add(field as Layout);
    for (const placed of (field as Layout).fields) collect(placed.field, found);
  }
  collect(field.element, found);
  if (field.cases) for (const choice of Object.values(field.cases)) collect(choice, found);
}

function everyLayout(): Layout[] {
  const found = new Set<Layout>([MadHeader, RmppHeader, RmppAck, VendorHeader]);
  for (const { header, attributes } of Object.values(CLASSES)) {
    collect(header?.layout, found);
    for (const [, layout] of Object.values(attributes)) collect(layout, found);
  }
  return [...found, IpCmHeader, VendorNotice, VendorSmpNotice];
}

/** Every layout of this package, those inside others included. No two have the same name. */
export const LAYOUTS: readonly Layout[] = everyLayout();
