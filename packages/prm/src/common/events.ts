import { flag, reserved, uint } from '@ibkit/codec';

/** The event types that every family numbers alike. */
export const COMMON_EVENTS = {
  completion: 0x00,
  pathMigrated: 0x01,
  communicationEstablished: 0x02,
  sendQueueDrained: 0x03,
  cqError: 0x04,
  qpFatal: 0x05,
  pathMigrationFailed: 0x07,
  internalError: 0x08,
  portChange: 0x09,
  command: 0x0a,
  invalidRequest: 0x10,
  accessError: 0x11,
  srqFatal: 0x12,
  lastWqeReached: 0x13,
  srqLimit: 0x14,
  gpio: 0x15,
} as const;

/** Those that Arbel and Hermon have, and mlx5 has not. */
export const EARLY_EVENTS = { eeContextFatal: 0x06, eccError: 0x0e, eqOverflow: 0x0f } as const;

export const CqErrorSyndrome = { overrun: 1, accessViolation: 2 };

type QueueEventType = Exclude<
  keyof typeof COMMON_EVENTS,
  'completion' | 'cqError' | 'internalError' | 'portChange' | 'command' | 'gpio'
>;

/** The events that name a queue pair or a shared receive queue, all laid out as `data`. */
export function queueEvents<Data>(data: Data): Record<QueueEventType, Data> {
  return {
    pathMigrated: data,
    communicationEstablished: data,
    sendQueueDrained: data,
    qpFatal: data,
    pathMigrationFailed: data,
    invalidRequest: data,
    accessError: data,
    srqFatal: data,
    lastWqeReached: data,
    srqLimit: data,
  };
}

export const COMPLETION_EVENT = {
  cqn: uint(24, { hex: true }),
  reserved24: reserved(168),
};

export const QUEUE_EVENT = {
  qpn: uint(24, { hex: true, label: 'qpn_een', doc: 'Or the number of an SRQ' }),
  reserved24: reserved(68),
  isEeContext: flag({ label: 'e_q' }),
  reserved93: reserved(99),
};

export const CQ_ERROR_EVENT = {
  cqn: uint(24, { hex: true }),
  reserved24: reserved(40),
  syndrome: uint(8, { names: CqErrorSyndrome }),
  reserved72: reserved(120),
};

export const PORT_EVENT = {
  reserved0: reserved(92),
  port: uint(2, { label: 'p' }),
  reserved94: reserved(98),
};

export const COMMAND_EVENT = {
  token: uint(16, { hex: true }),
  reserved16: reserved(48),
  status: uint(8, { hex: true }),
  reserved72: reserved(24),
  output: uint(64, { hex: true, label: 'out_param' }),
  reserved160: reserved(32),
};

export const ECC_EVENT = {
  reserved0: reserved(128),
  causeLsb: flag({ label: 'cause_lsb' }),
  reserved129: reserved(2),
  causeMsb: flag({ label: 'cause_msb' }),
  reserved132: reserved(2),
  readModifyWrite: flag({ label: 'err_rmw' }),
  source: uint(3, { label: 'err_src_id' }),
  dimm: uint(2, { label: 'err_da' }),
  bank: uint(2, { label: 'err_ba' }),
  reserved142: reserved(17),
  overflow: flag(),
  row: uint(16, { hex: true, label: 'err_ra' }),
  column: uint(16, { hex: true, label: 'err_ca' }),
};

export const PERFORMANCE_MONITORS = {
  enabled0: flag({ label: 'e0' }),
  enabled1: flag({ label: 'e1' }),
  enabled2: flag({ label: 'e2' }),
  reserved3: reserved(1),
  reset0: flag({ label: 'r0' }),
  reset1: flag({ label: 'r1' }),
  reset2: flag({ label: 'r2' }),
  reserved7: reserved(1),
  interrupt0: flag({ label: 'i0' }),
  interrupt1: flag({ label: 'i1' }),
  interrupt2: flag({ label: 'i2' }),
  reserved11: reserved(1),
  overflow0: flag({ label: 'f0' }),
  overflow1: flag({ label: 'f1' }),
  overflow2: flag({ label: 'f2' }),
  reserved15: reserved(1),
  event1: uint(5, { label: 'ev_cnt1', doc: 'What counter1 counts' }),
  reserved21: reserved(3),
  event2: uint(5, { label: 'ev_cnt2', doc: 'What counter2 counts' }),
  reserved29: reserved(3),
  clock: uint(32, { label: 'clock_counter' }),
  counter1: uint(32, { label: 'event_counter1' }),
  counter2: uint(32, { label: 'event_counter2' }),
};

export const GPIO_EVENT = {
  reserved0: reserved(96),
  pins: uint(64, { hex: true, label: 'gpio_event' }),
  reserved160: reserved(32),
};

export const PAGE_FAULT_EVENT = {
  address: uint(64, { hex: true, label: 'va' }),
  key: uint(32, { hex: true, label: 'mem_key' }),
  qpn: uint(24, { hex: true, label: 'qp' }),
  reserved120: reserved(3),
  atomic: flag({ label: 'a' }),
  localWrite: flag({ label: 'lw' }),
  localRead: flag({ label: 'lr' }),
  remoteWrite: flag({ label: 'rw' }),
  remoteRead: flag({ label: 'rr' }),
  pd: uint(24, { hex: true, doc: 'Protection domain' }),
  reserved152: reserved(8),
  prefetchLength: uint(32, { label: 'prefetch_len' }),
};
