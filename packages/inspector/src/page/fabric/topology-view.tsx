import type { JSX } from 'preact';
import type { FabricData } from '../../fabric-data.js';
import { FabricView } from './fabric-view.js';

export function TopologyView({
  title,
  fabric,
}: {
  title: string;
  fabric: FabricData;
}): JSX.Element {
  return (
    <div class="sheet">
      <h1>{title}</h1>
      <FabricView fabric={fabric} />
    </div>
  );
}
