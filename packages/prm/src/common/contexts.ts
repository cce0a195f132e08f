export const QpState = {
  reset: 0,
  init: 1,
  readyToReceive: 2,
  readyToSend: 3,
  sendError: 4,
  drained: 5,
  error: 6,
  draining: 7,
};

export const MigrationState = { armed: 0, rearm: 1, migrated: 3 };

export const Mtu = { '256 bytes': 1, '512 bytes': 2, '1 KiB': 3, '2 KiB': 4, '4 KiB': 5 };

/** Of a completion queue or an event queue. */
export const QueueStatus = { ok: 0, overflow: 9, writeFailure: 10 };
