import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Fabric, fatTree, isAggregationNode, TopologyError } from '@ibkit/fabric';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sharedFiles, sharedPath } from '#oracle';
import { parse } from './helpers.ts';

const GROUPED = readFileSync(`${import.meta.dirname}/grouped.topo`, 'utf8');

const cableList = ({ nodes, cables }) =>
  cables.map(({ ends, rate }) => {
    const names = ends.map(({ node, port }) => `${nodes[node].description}:${port}`);
    return `${names.join(' ')} ${rate.width}x${rate.speed}`;
  });

describe('ibnetdiscover output', () => {
  test('gives nodes, addresses, chassis and cables', () => {
    const topology = parse(GROUPED);
    expect(topology.nodes).toMatchObject([
      {
        kind: 'switch',
        guid: 0x2c90200001001n,
        systemImageGuid: 0x2c90200001000n,
        chassis: 1,
        enhancedPort0: true,
      },
      {
        portCount: 36,
        vendorId: 0x2c9,
        deviceId: 0xcb20,
        chassis: undefined,
        addresses: [{ port: 0, lid: 4 }],
      },
      {
        kind: 'adapter',
        addresses: [
          { port: 1, guid: 0x2c90300000a01n, lid: 8, lmc: 1 },
          { port: 2, guid: 0x2c90300000a02n, lid: 12, lmc: 0 },
        ],
      },
    ]);
    expect(cableList(topology)).toEqual([
      'line "one" #1:13 café HCA-1:1 4xFDR10',
      'line "one" #1:14 edge:1 4xEDR',
      'line "one" #1:15 edge:2 1xEDR',
      'edge:3 café HCA-1:2 2xHDR',
    ]);
    expect(topology.warnings).toEqual([
      'net:15: "S-0002c90200001001"[15] says 4xEDR, but "S-0002c90200002000"[2] at line 25 says 1xEDR; using 1xEDR',
    ]);
  });

  const eachLine = (change) => (text) => text.split('\n').map(change).join('\n');
  test.for(
    Object.entries({
      CRLF: (text) => text.replaceAll('\n', '\r\n'),
      CR: (text) => text.replaceAll('\n', '\r'),
      'a BOM before a node': (text) => `\ufeff${text.slice(text.indexOf('Chassis 1'))}`,
      'blank lines': (text) => text.replaceAll('\n', '\n \n'),
      'no last line end': (text) => text.trimEnd(),
      'spaces for tabs': (text) => text.replaceAll('\t', '    '),
      'no-break spaces for tabs': (text) => text.replaceAll('\t', '\u00a0'),
      'prompts and a title': (text) =>
        `Switch room 4, "east"\n[root@head ~]# ibnetdiscover -g\n${text}[root@head ~]# `,
      'upper case': (text) =>
        text.replace(/"[SH]-\w+"|^\w+=\S+|^Switch|^Ca|\(\w+\)/gm, (word) => word.toUpperCase()),
      'lower case': (text) =>
        text.replace(/"[SH]-\w+"|^Switch|^Ca|\dx\w+$/gm, (word) => word.toLowerCase()),
      'mail quoting': eachLine((line) => `> > ${line}`),
      'a syslog prefix': eachLine((line) => `Jan  6 09:00:01 head ibnetdiscover[42]: ${line}`),
      'a rank prefix': eachLine((line) => `[0] ${line}`),
    }),
  )('reads the same with %s', ([, rewrite]) => {
    expect({ ...parse(rewrite(GROUPED)), warnings: [] }).toEqual({
      ...parse(GROUPED),
      warnings: [],
    });
  });

  test('is refused wherever it is cut off', () => {
    for (let end = 0; end < GROUPED.trimEnd().length; end++) {
      expect(() => parse(GROUPED.slice(0, end)), `at ${end}`).toThrow(TopologyError);
    }
  });

  test('with any damage gives a fabric or a one-line TopologyError', () => {
    fc.assert(
      fc.property(
        fc.nat(GROUPED.length),
        fc.nat(6),
        fc.string({ unit: fc.constantFrom(...'"[]()#=+x09f@ \n\x1b') }),
        (at, cut, put) => {
          let outcome = 'built';
          try {
            new Fabric(parse(GROUPED.slice(0, at) + put + GROUPED.slice(at + cut)));
          } catch (error) {
            outcome = `${error.name} ${error.message}`;
          }
          expect(outcome).toMatch(/^built$|^TopologyError net:\P{Cc}+$/u);
        },
      ),
      { numRuns: 3000 },
    );
  });
});

describe("ibsim's form", () => {
  test('has default GUIDs, ports and rates, and masks', () => {
    const topology = parse(`
      Switch 4 "s"
      [1] "h"
      [2] "h"[2] w=12
      [3] "r"[1] w=1 e=3
      caguid=0x500
      speed=7
      Hca 2 "h"
      [1] "s"[1]
      [2] "s"[2]
      Hca 1 "spare"
      Rt 1 "r"
      [1] "s"[3] e=3
      do Verbose 1
    `);
    expect(topology.nodes.map(({ guid }) => guid)).toEqual([0x200000n, 0x500n, 0x503n, 0x300000n]);
    expect(cableList(topology)).toEqual(['s:1 h:1 4xQDR', 's:2 h:2 12xQDR', 's:3 r:1 1xEDR']);
    expect(topology.warnings).toEqual(['net:14: the console command "Verbose 1" is not run']);
  });

  test('has includes, modules and aliases', () => {
    const rack = 'Switch 2 "s"\n[1] "h"[1]\n@[2] "uplink"\nHca 1 "h"\n[1] "s"[1]\n';
    const text = `module="a"\ninclude "rack"\nmodule="b"\ninclude "rack"\nmodule=""
      Switch 2 "top"\n[1] "a@uplink"\n[2] "b@uplink"\n`;
    expect(cableList(parse(text, (source) => ({ source, text: rack })))).toEqual([
      'a#s:1 a#h:1 4xSDR',
      'b#s:1 b#h:1 4xSDR',
      'top:1 a#s:2 4xSDR',
      'top:2 b#s:2 4xSDR',
    ]);
    const itself = (source) => ({ source, text: 'include "again"\n' });
    expect(() => parse('include "again"\n', itself)).toThrow('again:1: includes nest over 16 deep');
  });
});

test.for([
  [' \n', 'net: the file is empty'],
  ['a\0b', 'net: binary data'],
  ['hello\n', 'net: no Switch, Ca or Rt line found'],
  ['Ca 1 "a"\n', 'net: no cables'],
  ['[1] "a"[1]\n', 'net:1: this port follows no Switch, Ca or Rt line'],
  ['Ca 255 "a"\n', 'net:1: the number of ports must be from 1 to 254, not 255'],
  ['Ca two "a"\n', 'net:1: expected Switch, Ca or Rt, then PORTS "ID"'],
  ['Ca 1 "a"\n[1] b[1]\n', 'net:2: expected [PORT] "PEER"[PORT]'],
  ['Ca 1 "a"\n[2] "b"[1]\n', 'net:2: "a" has ports 1 to 1, not 2'],
  ['Ca 1 "a"\n[1] "b"[1]\n[1] "c"[1]\n', 'net:3: "a"[1] is already at line 2'],
  ['Ca 1 "a"\nCa 1 "a"\n', 'net:2: "a" is already defined at line 1'],
  ['caguid=1\nCa 1 "a"\ncaguid=1\nCa 1 "b"\n', 'net:4: "b" has the GUID of "a" at line 2'],
  ['Ca 1 "a"\n[1] "a"[1]\n', 'net:2: "a"[1] is cabled to itself'],
  ['Ca 1 "a"\n[1] "\x1b[2J"[1]\n', 'net:2: "a"[1] is cabled to "\\x1b[2J", which is never defined'],
  ['Ca 1 "a"\n[1] "b"[1] # "b" lid 1 4xZDR\n', 'net:2: there is no link speed "ZDR"'],
  [`Ca 1 "${'a'.repeat(2000)}"\n`, 'net:1: a line of a topology may have 1024 characters at most'],
  [
    'Switch 2 "s"\n[1] "a"[1]\n[2] "a"[1]\nCa 1 "a"\n[1] "s"[2]\n',
    'net:2: "s"[1] is cabled to "a"[1], but line 5 cables that to "s"[2]',
  ],
])('%j is refused', ([text, message]) => {
  expect(() => parse(text)).toThrow(message);
});

/** Switches, adapters, cables and aggregation nodes, as the data's own notes count them. */
const COUNTS = {
  'sdr-2007': [2, 4, 7, 0],
  'qdr-fdr10': [8, 144, 192, 0],
  'edr-2016': [2, 6, 10, 0],
  'edr-2019': [174, 1644, 3443, 174],
  'hdr-cs8500': [192, 1182, 4144, 192],
  'hdr-2021-lab': [2, 13, 16, 1],
  'hdr-2021-selene': [160, 1247, 3286, 0],
  'ndr-2025': [40, 582, 1114, 40],
  'ibsim-handwritten-net': [2, 2, 4, 0],
  'ibsim-handwritten-2sw': [2, 2, 6, 0],
};

test.for(sharedFiles('topologies'))('$name has its known counts', ({ name, path }, { skip }) => {
  const known = Object.keys(COUNTS).find((start) => name.startsWith(start));
  skip(!path || !known);
  const { nodes, cables, warnings } = parse(readFileSync(path, 'utf8'));
  const count = (kind) => nodes.filter((node) => node.kind === kind).length;
  const aggregators = nodes.filter(({ description }) => isAggregationNode(description)).length;
  expect([count('switch'), count('adapter'), cables.length, aggregators]).toEqual(COUNTS[known]);
  expect(warnings).toHaveLength(known === 'sdr-2007' ? 2 : 0);
});

const generator = sharedPath('tools/fat-tree.mjs');

test.skipIf(!generator).for([
  [4, 2],
  [10, 2],
  [6, 3],
])('fat-tree:%dx%d is the one that an independent generator prints', ([radix, levels]) => {
  const printed = parse(
    execFileSync(process.execPath, [generator, radix, levels], { encoding: 'utf8' }),
  );
  const ours = fatTree(radix, levels);
  expect(printed.nodes).toMatchObject(ours.nodes.map(({ addresses, ...node }) => node));
  expect(cableList(ours).sort()).toEqual(cableList(printed).sort());
});

test('a fat tree that cannot exist is refused', () => {
  expect(() => fatTree(7, 2)).toThrow('the radix must be even');
  expect(() => fatTree(8, 4)).toThrow('2 or 3 levels');
  expect(() => fatTree(58, 3)).toThrow('fat-tree:58x3: needs 52983 LIDs, but a subnet has 49151');
});
