// The grammar of one line of `ibnetdiscover` output, or of an ibsim topology file.
import { expectedInPlaceOf, isChatter, SETTING_NAMES } from './near-misses.js';
import type { NodeKind } from './topology.js';

export interface NodeStatement {
  readonly type: 'node';
  readonly kind: NodeKind;
  readonly portCount: number;
  readonly id: string;
  /** What stands after the id, and is neither a comment nor anything that one could say. */
  readonly surplus: string;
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
  readonly peerGuid: string | undefined;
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
  | { readonly type: 'malformed'; readonly expected: string }
  | { readonly type: 'unknown' };

export interface Line {
  /** What stands before a statement, such as a log's time stamp. */
  readonly prefix: string;
  readonly statement: Statement;
}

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

const GUID = String.raw`(?:\s*\((?:0x)?([0-9a-f]{1,16})\))?`;
const EXTERNAL_NUMBER = String.raw`(?:\s*\[ext \d+\])?`;

/** A statement may follow a log's prefix, which has no quote or `#` and ends in a separator. */
function statement(pattern: string): RegExp {
  return new RegExp(String.raw`^([^"#]*?[\s:>|\]])??${pattern}`, 'is');
}

const NODE = statement(String.raw`(switch|hca|ca|rt)\s+(\d+)\s*"([^"]+)"([^#]*)(?:#(.*))?$`);
const PORT = statement(
  String.raw`(@?)\[(\d+)\]${EXTERNAL_NUMBER}${GUID}${EXTERNAL_NUMBER}\s*"([^"]+)"` +
    String.raw`(?:\s*\[(\d+)\])?${EXTERNAL_NUMBER}${GUID}([^#"[(]*)(?:#(.*))?$`,
);
const SETTING = statement(
  String.raw`(${SETTING_NAMES})\s*([=+])\s*(0x[0-9a-f]+|\d+)${GUID}\s*(?:#.*)?$`,
);
const QUOTED = statement(String.raw`(module|include)\s*(?:=\s*)?"([^"]*)"\s*(?:#.*)?$`);
const CHASSIS = statement(String.raw`(?:chassis (\d+)(?: \(guid \w+\))?|non-chassis nodes)$`);
const DO = /^()do\s+(.*)$/s;

const NODE_NOTES = /".*"|\b(?:base|enhanced) port 0|\b(?:lid|lmc)\s+(?:0x[0-9a-f]+|\d+)/gis;

type Groups = (string | undefined)[];

const FORMS: [RegExp, build: (groups: Groups) => Statement][] = [
  [
    PORT,
    ([alias, port, guid, peer, peerPort, peerGuid, options, comment]) => ({
      type: 'port',
      isAlias: alias === '@',
      port: Number(port),
      guid,
      peer: peer!,
      peerPort: peerPort === undefined ? undefined : Number(peerPort),
      peerGuid,
      options: options!,
      comment: splitComment(comment),
    }),
  ],
  [
    SETTING,
    ([name, sign, value, portGuid]) => ({
      type: 'setting',
      name: name!.toLowerCase(),
      relative: sign === '+',
      value: value!,
      portGuid,
    }),
  ],
  [
    NODE,
    ([keyword, portCount, id, rest, comment]) => ({
      type: 'node',
      kind: KINDS[keyword!.toLowerCase()]!,
      portCount: Number(portCount),
      id: id!,
      surplus: (comment === undefined ? rest!.replace(NODE_NOTES, '') : rest!).trim(),
      comment: splitComment(comment ?? rest),
    }),
  ],
  [
    QUOTED,
    ([type, name]) => ({ type: type!.toLowerCase() as 'module' | 'include', argument: name! }),
  ],
  [CHASSIS, ([number]) => ({ type: 'chassis', number: number ? Number(number) : undefined })],
  [DO, ([command]) => ({ type: 'do', argument: command! })],
];

/** `undefined` for a line that is known to say nothing about the topology. */
export function parseLine(untrimmed: string): Line | undefined {
  const line = untrimmed.trim();
  if (line === '' || line.startsWith('#')) return undefined;
  for (const [pattern, build] of FORMS) {
    const match = pattern.exec(line);
    if (!match) continue;
    const prefix = match[1] ?? '';
    if (SETTING.test(prefix)) return malformed('one statement on each line');
    return { prefix, statement: build(match.slice(2)) };
  }
  const expected = expectedInPlaceOf(line);
  if (expected) return malformed(expected);
  return isChatter(line) ? undefined : { prefix: '', statement: { type: 'unknown' } };
}

function malformed(expected: string): Line {
  return { prefix: '', statement: { type: 'malformed', expected } };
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
