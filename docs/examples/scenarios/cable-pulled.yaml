# yaml-language-server: $schema=../../../packages/emulator/scenario.schema.json
version: 1
description: A host loses its only cable. Its flows run out of retries, and the rest complete.
topology: fat-tree:4x2
flows:
  - pattern: all-to-all
    timeout: 12
faults:
  - { kind: pullCable, node: host-5, at: 1us }
expect:
  - { error: transportRetriesExceeded, host: host-5, count: 14 }
  - { completed: 42 }
  - { trap: 65 }
