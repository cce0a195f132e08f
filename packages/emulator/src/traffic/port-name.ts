import type { Port } from '@ibkit/fabric';

/** A port, for people. */
export interface PortName {
  /** Its node's id in the topology. */
  readonly id: string;
  /** Its node's description. */
  readonly description: string;
  /** Its number. */
  readonly port: number;
}

export function nameOf({ node, number }: Port): PortName {
  return { id: node.spec.id, description: node.description, port: number };
}

export function describePort({ description, id, port }: PortName): string {
  return `${description || id} [${port}]`;
}

export const isUp = ({ physicalState }: Port): boolean => physicalState === 'linkUp';

export const rateOf = ({ rate }: Port): string => `${rate.width}x${rate.speed}`;
