// The grammar of one line of `ibnetdiscover` output, or of an ibsim topology file.
import type { NodeKind } from './topology.js';

export interface NodeStatement {
  readonly type: 'node';
  readonly kind: NodeKind;
  readonly portCount: number;
  readonly id: string;
  readonly comment: Comment;
}

export interface PortStatement {
  readonly type: 'port';
  /** It gives the port a name, in `peer`, instead of a cable. */
  readonly isAlias: boolean;
  readonly port: number;
  readonly guid: string | undefined;
  readonly peer: string;
  readonly peerPort: number | undefined;
  /** What stands between the peer and the comment. */
  readonly options: string;
  readonly comment: Comment;
}

export interface SettingStatement {
  readonly type: 'setting';
  readonly name: string;
  /** It is `name+value`: an offset from the last value given. */
  readonly relative: boolean;
  readonly value: string;
  readonly portGuid: string | undefined;
}

export type Statement =
  | NodeStatement
  | PortStatement
  | SettingStatement
  | { readonly type: 'module' | 'include' | 'do'; readonly argument: string }
  | { readonly type: 'chassis'; readonly number: number | undefined }
  | { readonly type: 'malformed'; readonly expected: string };

/** A comment, split round its quoted description, which may hold anything, quotes included. */
export interface Comment {
  readonly before: string;
  readonly description: string | undefined;
  readonly after: string;
}

const KINDS: Record<string, NodeKind> = {
  switch: 'switch',
  ca: 'adapter',
  hca: 'adapter',
  rt: 'router',
};

const SETTINGS =
  'vendid|devid|sysimgguid|switchguid|caguid|hcaguids|rtguid|width|speed|extspeed|pdebug';
const GUID = String.raw`(?:\s*\((?:0x)?([0-9a-f]{1,16})\))?`;
const EXTERNAL_NUMBER = String.raw`(?:\s*\[ext \d+\])?`;

/** A statement may follow a log's prefix, which has no quote or `#` and ends in a separator. */
function statement(pattern: string): RegExp {
  return new RegExp(String.raw`^(?:[^"#]*?[\s:>|\]])??${pattern}`, 'is');
}

const NODE = statement(String.raw`(switch|hca|ca|rt)\s+(\d+)\s*"([^"]+)"([^#]*)(?:#(.*))?$`);
const PORT = statement(
  String.raw`(@?)\[(\d+)\]${EXTERNAL_NUMBER}${GUID}${EXTERNAL_NUMBER}\s*"([^"]+)"` +
    String.raw`(?:\s*\[(\d+)\])?${EXTERNAL_NUMBER}${GUID}([^#"[(]*)(?:#(.*))?$`,
);
const SETTING = statement(
  String.raw`(${SETTINGS})\s*([=+])\s*(0x[0-9a-f]+|\d+)${GUID}\s*(?:#.*)?$`,
);
const QUOTED = statement(String.raw`(module|include)\s*(?:=\s*)?"([^"]*)"\s*(?:#.*)?$`);
const CHASSIS = statement(String.raw`(?:chassis (\d+)(?: \(guid \w+\))?|non-chassis nodes)$`);
const DO = /^do\s+(.*)$/s;

/** Lines that were meant as a statement. Anything else is a title, a prompt or a message. */
const NEAR_MISSES: [RegExp, expected: string][] = [
  [/^@?\[\w*\](?:.*"|\s*\S+\[\d+\])/, '[PORT] "PEER"[PORT]'],
  [/^(?:switch|hca|ca|rt)\s+(?:\S+\s*"|"|\d+\s+[SHR]-)/i, 'Switch, Ca or Rt, then PORTS "ID"'],
  [new RegExp(String.raw`^(?:${SETTINGS})\s*=`, 'i'), 'a decimal or 0x number after ='],
];

/** `undefined` for a line that says nothing about the topology. */
export function parseLine(untrimmed: string): Statement | undefined {
  const line = untrimmed.trim();
  if (line === '' || line.startsWith('#')) return undefined;

  const port = PORT.exec(line);
  if (port) {
    const [, alias, number, guid, peer, peerPort, , options, comment] = port;
    return {
      type: 'port',
      isAlias: alias === '@',
      port: Number(number),
      guid,
      peer: peer!,
      peerPort: peerPort === undefined ? undefined : Number(peerPort),
      options: options!,
      comment: splitComment(comment),
    };
  }
  const setting = SETTING.exec(line);
  if (setting) {
    const [, name, sign, value, portGuid] = setting;
    const relative = sign === '+';
    return { type: 'setting', name: name!.toLowerCase(), relative, value: value!, portGuid };
  }
  const node = NODE.exec(line);
  if (node) {
    const [, keyword, portCount, id, rest, comment] = node;
    const kind = KINDS[keyword!.toLowerCase()]!;
    const split = splitComment(comment ?? rest);
    return { type: 'node', kind, portCount: Number(portCount), id: id!, comment: split };
  }
  const quoted = QUOTED.exec(line);
  if (quoted)
    return { type: quoted[1]!.toLowerCase() as 'module' | 'include', argument: quoted[2]! };
  const chassis = CHASSIS.exec(line);
  if (chassis) return { type: 'chassis', number: chassis[1] ? Number(chassis[1]) : undefined };
  const command = DO.exec(line);
  if (command) return { type: 'do', argument: command[1]! };
  const nearMiss = NEAR_MISSES.find(([pattern]) => pattern.test(line));
  return nearMiss && { type: 'malformed', expected: nearMiss[1] };
}

function splitComment(comment = ''): Comment {
  const [open, close] = [comment.indexOf('"'), comment.lastIndexOf('"')];
  if (open === close) return { before: comment, description: undefined, after: comment };
  return {
    before: comment.slice(0, open),
    description: comment.slice(open + 1, close),
    after: comment.slice(close + 1),
  };
}
