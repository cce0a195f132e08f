# yaml-language-server: $schema=../../../packages/emulator/scenario.schema.json
version: 1
description: A spine loses power under all-to-all traffic. The manager reroutes, and nothing fails.
topology: fat-tree:8x2
flows:
  - pattern: all-to-all
    timeout: 12
faults:
  - { kind: powerOff, node: spine-1, at: 100us }
expect:
  - { completed: 992, retransmits: { min: 1 } }
  - { trap: 128 }
  - { counter: linkDownedCounter, node: leaf-0, port: 6, value: 1 }
