# yaml-language-server: $schema=../../../packages/emulator/scenario.schema.json
version: 1
description: Shortest paths round a ring make a cycle of links that wait for each other's credits.
topology: ring.topo
sm:
  routing: shortestPaths
flows:
  - { from: h0, to: h2, size: 1M }
  - { from: h1, to: h3, size: 1M }
  - { from: h2, to: h4, size: 1M }
  - { from: h3, to: h0, size: 1M }
  - { from: h4, to: h1, size: 1M }
expect:
  - { deadlock: true }
  - { error: transportRetriesExceeded, count: 5 }
