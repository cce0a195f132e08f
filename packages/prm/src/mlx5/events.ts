import { enumeration, int, reserved, struct, uint, variant } from '@ibkit/codec';
import { COMMON_EVENTS, CqErrorSyndrome, queueEvents } from '../common/events.js';

/** Values of an EQE's `type`. */
const EventType = {
  ...COMMON_EVENTS,
  pageRequest: 0x0b,
  pageFault: 0x0c,
  vportChange: 0x0d,
  functionsChanged: 0x0e,
  vhcaStateChange: 0x0f,
  portModule: 0x16,
  temperatureWarning: 0x17,
  xrqError: 0x18,
  remoteConfiguration: 0x19,
  doorbellCongestion: 0x1a,
  stall: 0x1b,
  dctDrained: 0x1c,
  dctKeyViolation: 0x1d,
  fpgaError: 0x20,
  fpgaQpError: 0x21,
  general: 0x22,
  monitorCounter: 0x24,
  pulsePerSecond: 0x25,
  tracer: 0x26,
  objectChange: 0x27,
} as const;

/** Names a completion queue that has a new entry. */
export const CompletionEvent = struct({
  name: 'mlx5.completionEvent',
  label: 'mlx5_eqe_comp',
  size: 28,
  doc: "mlx5 completion event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(200),
    cqn: uint(24, { hex: true }),
  },
});

/** Names the queue pair or shared receive queue that an event is about. */
export const QueueEvent = struct({
  name: 'mlx5.queueEvent',
  label: 'mlx5_eqe_qp_srq',
  size: 28,
  doc: "mlx5 queue event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(160),
    queueType: uint(8, { names: { qp: 0, rq: 1, sq: 2, dct: 6 }, label: 'type' }),
    reserved168: reserved(32),
    qpn: uint(24, { hex: true, label: 'qp_srq_n', doc: 'Or the number of an SRQ' }),
  },
});

/** Says why a completion queue failed. */
export const CqErrorEvent = struct({
  name: 'mlx5.cqErrorEvent',
  label: 'mlx5_eqe_cq_err',
  size: 28,
  doc: "mlx5 CQ error event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(8),
    cqn: uint(24, { hex: true }),
    reserved32: reserved(56),
    syndrome: uint(8, { names: CqErrorSyndrome }),
    reserved96: reserved(128),
  },
});

/** Names a port that changed. The EQE's `subtype` is 1 for down and 4 for active. */
export const PortEvent = struct({
  name: 'mlx5.portEvent',
  label: 'mlx5_eqe_port_state',
  size: 28,
  doc: "mlx5 port event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(64),
    port: uint(4),
    reserved68: reserved(156),
  },
});

/** Reports that firmware commands have finished. */
export const CommandEvent = struct({
  name: 'mlx5.commandEvent',
  label: 'mlx5_eqe_cmd',
  size: 28,
  doc: "mlx5 command event, as in Linux's mlx5/device.h",
  fields: {
    slots: uint(32, {
      hex: true,
      label: 'vector',
      doc: 'A bit for each slot of the command queue',
    }),
    reserved32: reserved(192),
  },
});

/** Names a tag matching queue that failed. */
export const XrqErrorEvent = struct({
  name: 'mlx5.xrqErrorEvent',
  label: 'mlx5_eqe_xrq_err',
  size: 28,
  doc: "mlx5 XRQ error event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(160),
    errorType: uint(8, { hex: true, label: 'type' }),
    xrqn: uint(24, { hex: true }),
    reserved192: reserved(32),
  },
});

/** Names a DC target. */
export const DctEvent = struct({
  name: 'mlx5.dctEvent',
  label: 'mlx5_eqe_dct',
  size: 28,
  doc: "mlx5 DCT event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(200),
    dctn: uint(24, { hex: true }),
  },
});

/** Says which pins changed. */
export const GpioEvent = struct({
  name: 'mlx5.gpioEvent',
  label: 'mlx5_eqe_gpio',
  size: 28,
  doc: "mlx5 GPIO event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(64),
    pins: uint(64, { hex: true, label: 'gpio_event' }),
    reserved128: reserved(96),
  },
});

/** Reports that doorbells arrive too fast. */
export const CongestionEvent = struct({
  name: 'mlx5.congestionEvent',
  label: 'mlx5_eqe_congestion',
  size: 28,
  doc: "mlx5 congestion event, as in Linux's mlx5/device.h",
  fields: {
    congestionType: uint(8, { label: 'type' }),
    reserved8: reserved(8),
    level: uint(8, { label: 'congestion_level' }),
    reserved24: reserved(200),
  },
});

/** Names a virtual lane that has stalled. */
export const StallEvent = struct({
  name: 'mlx5.stallEvent',
  label: 'mlx5_eqe_stall_vl',
  size: 28,
  doc: "mlx5 stall event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(24),
    portAndVl: uint(8, { hex: true, label: 'port_vl' }),
    reserved32: reserved(192),
  },
});

/** Asks the driver for pages or, if negative, offers them back. */
export const PageRequestEvent = struct({
  name: 'mlx5.pageRequestEvent',
  label: 'mlx5_eqe_page_req',
  size: 28,
  doc: "mlx5 page request event, as in Linux's mlx5/device.h",
  fields: {
    embeddedCpu: uint(16, { hex: true, label: 'ec_function' }),
    functionId: uint(16, { label: 'func_id' }),
    pageCount: int(32, { label: 'num_pages' }),
    reserved64: reserved(160),
  },
});

/** The `data` of a page fault with `subtype` 0: a WQE points to an absent page. */
export const WqePageFaultEvent = struct({
  name: 'mlx5.wqePageFaultEvent',
  size: 28,
  doc: "mlx5 WQE page fault event, as in Linux's mlx5/device.h",
  fields: {
    bytesCommitted: uint(32, { label: 'bytes_committed' }),
    reserved32: reserved(16),
    wqeIndex: uint(16, { label: 'wqe_index' }),
    reserved64: reserved(16),
    packetLength: uint(16, { label: 'packet_length' }),
    token: uint(32, { hex: true }),
    reserved128: reserved(64),
    faultType: uint(8, { hex: true }),
    qpn: uint(24, { hex: true, label: 'wq' }),
  },
});

/** The `data` of a page fault with `subtype` 1: a remote request is for an absent page. */
export const RdmaPageFaultEvent = struct({
  name: 'mlx5.rdmaPageFaultEvent',
  size: 28,
  doc: "mlx5 RDMA page fault event, as in Linux's mlx5/device.h",
  fields: {
    bytesCommitted: uint(32, { label: 'bytes_committed' }),
    rkey: uint(32, { hex: true, label: 'r_key' }),
    reserved64: reserved(16),
    packetLength: uint(16, { label: 'packet_length' }),
    length: uint(32, { label: 'rdma_op_len' }),
    address: uint(64, { hex: true, label: 'rdma_va' }),
    faultType: uint(8, { hex: true }),
    token: uint(24, { hex: true }),
  },
});

/** The `data` of a page fault with `subtype` 2: a range of a memory key is absent. */
export const MemoryPageFaultEvent = struct({
  name: 'mlx5.memoryPageFaultEvent',
  size: 28,
  doc: "mlx5 memory page fault event, as in Linux's mlx5/device.h",
  fields: {
    flags: uint(8, { hex: true }),
    reserved8: reserved(8),
    pagesAfter: uint(16, { label: 'post_demand_fault_pages' }),
    pagesBefore: uint(16, { label: 'pre_demand_fault_pages' }),
    token: uint(48, { hex: true }),
    pages: uint(20, { label: 'demand_fault_pages', doc: 'Of 4 KiB' }),
    reserved116: reserved(12),
    key: uint(32, { hex: true, label: 'mkey' }),
    address: uint(64, { hex: true, label: 'va' }),
  },
});

/** The `data` of a general event with `subtype` 8: a step of a reset for new firmware. */
export const FirmwareResetEvent = struct({
  name: 'mlx5.firmwareResetEvent',
  label: 'mlx5_eqe_sync_fw_update',
  size: 28,
  doc: "mlx5 firmware reset event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(24),
    state: uint(8, { label: 'sync_rst_state' }),
    reserved32: reserved(192),
  },
});

/** Names a virtual port that changed. */
export const VportEvent = struct({
  name: 'mlx5.vportEvent',
  label: 'mlx5_eqe_vport_change',
  size: 28,
  doc: "mlx5 vport event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(16),
    vport: uint(16, { label: 'vport_num' }),
    reserved32: reserved(192),
  },
});

/** Reports that a cable or transceiver was plugged in, was pulled, or failed. */
export const PortModuleEvent = struct({
  name: 'mlx5.portModuleEvent',
  label: 'mlx5_eqe_port_module',
  size: 28,
  doc: "mlx5 port module event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(8),
    module: uint(8),
    reserved16: reserved(8),
    status: uint(8, { label: 'module_status', doc: '1 is plugged, 2 unplugged, 3 failed' }),
    reserved32: reserved(16),
    errorType: uint(8, { label: 'error_type' }),
    reserved56: reserved(168),
  },
});

/** The time of a pulse on a pin. */
export const PpsEvent = struct({
  name: 'mlx5.ppsEvent',
  label: 'mlx5_eqe_pps',
  size: 28,
  doc: "mlx5 PPS event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(24),
    pin: uint(8),
    reserved32: reserved(32),
    timestamp: uint(64, { label: 'time_stamp' }),
    reserved128: reserved(96),
  },
});

/** A bit for each sensor that is too hot. */
export const TemperatureEvent = struct({
  name: 'mlx5.temperatureEvent',
  label: 'mlx5_eqe_temp_warning',
  size: 28,
  doc: "mlx5 temperature event, as in Linux's mlx5/device.h",
  fields: {
    sensorsHigh: uint(64, { hex: true, label: 'sensor_warning_msb' }),
    sensorsLow: uint(64, { hex: true, label: 'sensor_warning_lsb' }),
    reserved128: reserved(96),
  },
});

/** Names a firmware object that changed. */
export const ObjectEvent = struct({
  name: 'mlx5.objectEvent',
  label: 'mlx5_eqe_obj_change',
  size: 28,
  doc: "mlx5 object event, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(16),
    objectType: uint(16, { hex: true, label: 'obj_type' }),
    objectId: uint(32, { hex: true, label: 'obj_id' }),
    reserved64: reserved(160),
  },
});

/** Names a function whose state changed. */
export const VhcaStateEvent = struct({
  name: 'mlx5.vhcaStateEvent',
  label: 'mlx5_eqe_vhca_state',
  size: 28,
  doc: "mlx5 VHCA state event, as in Linux's mlx5/device.h",
  fields: {
    embeddedCpu: uint(16, { hex: true, label: 'ec_function' }),
    functionId: uint(16, { label: 'function_id' }),
    reserved32: reserved(192),
  },
});

const EVENT_DATA = {
  ...queueEvents(QueueEvent),
  completion: CompletionEvent,
  cqError: CqErrorEvent,
  portChange: PortEvent,
  command: CommandEvent,
  xrqError: XrqErrorEvent,
  dctDrained: DctEvent,
  dctKeyViolation: DctEvent,
  gpio: GpioEvent,
  doorbellCongestion: CongestionEvent,
  stall: StallEvent,
  pageRequest: PageRequestEvent,
  vportChange: VportEvent,
  portModule: PortModuleEvent,
  pulsePerSecond: PpsEvent,
  temperatureWarning: TemperatureEvent,
  objectChange: ObjectEvent,
  vhcaStateChange: VhcaStateEvent,
};

/** An entry of an event queue. Its `type` chooses the layout of `data`. */
export const Eqe = struct({
  name: 'mlx5.eqe',
  label: 'mlx5_eqe',
  size: 64,
  doc: "mlx5 EQE, as in Linux's mlx5/device.h",
  fields: {
    reserved0: reserved(8),
    type: enumeration(8, EventType),
    reserved16: reserved(8),
    subtype: uint(8, { hex: true, label: 'sub_type' }),
    reserved32: reserved(224),
    data: variant('type', EVENT_DATA),
    reserved480: reserved(16),
    signature: uint(8),
    reserved504: reserved(7),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
  },
});
