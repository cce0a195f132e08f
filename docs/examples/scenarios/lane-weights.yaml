# yaml-language-server: $schema=../../../packages/emulator/scenario.schema.json
version: 1
description: Two lanes share a 32 Gb/s link three to one, so both flows end together.
topology: fat-tree:4x2
sm:
  slToVl: [0, 1]
  vlArbitration:
    low: [{ vl: 0, weight: 192 }, { vl: 1, weight: 64 }]
flows:
  - { name: heavy, from: host-1, to: host-0, sl: 0, count: 300, mtu: 1024 }
  - { name: light, from: host-2, to: host-0, sl: 1, count: 100, mtu: 1024 }
expect:
  - { flow: heavy, throughputGbps: { min: 22.5, max: 24.5 } }
  - { flow: light, throughputGbps: { min: 7.4, max: 8.2 } }
