import { bytes, enumeration, reserved, struct, uint, variant } from '@ibkit/codec';
import {
  COMMAND_EVENT,
  COMMON_EVENTS,
  COMPLETION_EVENT,
  CQ_ERROR_EVENT,
  EARLY_EVENTS,
  ECC_EVENT,
  GPIO_EVENT,
  PAGE_FAULT_EVENT,
  PERFORMANCE_MONITORS,
  PORT_EVENT,
  QUEUE_EVENT,
  queueEvents,
} from '../common/events.js';

/** Values of an EQE's `type`. */
const EventType = {
  ...COMMON_EVENTS,
  ...EARLY_EVENTS,
  commChannel: 0x18,
  vepUpdate: 0x19,
  operationRequired: 0x1a,
  fatalWarning: 0x1b,
  functionReset: 0x1c,
  portManagementChange: 0x1d,
  recoverableError: 0x3e,
} as const;

/** Names a completion queue that has a new entry. */
export const CompletionEvent = struct({
  name: 'hermon.completionEvent',
  label: 'hermonprm_completion_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon completion event, as in MT25408_PRM.h',
  fields: COMPLETION_EVENT,
});

/** Names the queue pair or shared receive queue that an event is about. */
export const QueueEvent = struct({
  name: 'hermon.queueEvent',
  label: 'hermonprm_qp_ee_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon queue event, as in MT25408_PRM.h',
  fields: QUEUE_EVENT,
});

/** Says why a completion queue failed. */
export const CqErrorEvent = struct({
  name: 'hermon.cqErrorEvent',
  label: 'hermonprm_completion_queue_error',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon CQ error event, as in MT25408_PRM.h',
  fields: CQ_ERROR_EVENT,
});

/** Names a port that changed. The EQE's `subtype` is 1 for down and 4 for active. */
export const PortEvent = struct({
  name: 'hermon.portEvent',
  label: 'hermonprm_port_state_change',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon port event, as in MT25408_PRM.h',
  fields: PORT_EVENT,
});

/** Reports that a firmware command has finished. */
export const CommandEvent = struct({
  name: 'hermon.commandEvent',
  label: 'hermonprm_hcr_completion_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon command event, as in MT25408_PRM.h',
  fields: COMMAND_EVENT,
});

/** Locates an error in the adapter's own memory. */
export const EccEvent = struct({
  name: 'hermon.eccEvent',
  label: 'hermonprm_ecc_detect_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon ECC event, as in MT25408_PRM.h',
  fields: ECC_EVENT,
});

/** Locates an error that a background scan of the adapter's own memory found. */
export const ScrubbingEvent = struct({
  name: 'hermon.scrubbingEvent',
  label: 'hermonprm_scrubbing_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon scrubbing event, as in MT25408_PRM.h',
  fields: ECC_EVENT,
});

/** A clock and two counters of one unit of the adapter. */
export const PerformanceMonitors = struct({
  name: 'hermon.performanceMonitors',
  label: 'hermonprm_performance_monitors',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Hermon performance monitors, as in MT25408_PRM.h',
  fields: PERFORMANCE_MONITORS,
});

/** The counters of a performance monitor, when one of them overflowed. */
export const PerformanceMonitorEvent = struct({
  name: 'hermon.performanceMonitorEvent',
  label: 'hermonprm_performance_monitor_event',
  size: 28,
  bitOrder: 'dword-lsb',
  doc: 'Hermon performance monitor event, as in MT25408_PRM.h',
  fields: {
    snapshot: PerformanceMonitors,
    monitor: uint(8, { label: 'monitor_number' }),
    reserved136: reserved(88),
  },
});

/** Says which pins changed. */
export const GpioEvent = struct({
  name: 'hermon.gpioEvent',
  label: 'hermonprm_gpio_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon GPIO event, as in MT25408_PRM.h',
  fields: GPIO_EVENT,
});

/** An access to a page that is not present. */
export const PageFaultEvent = struct({
  name: 'hermon.pageFaultEvent',
  label: 'hermonprm_page_fault_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Hermon page fault event, as in MT25408_PRM.h',
  fields: PAGE_FAULT_EVENT,
});

/** Reports that the adapter is too hot. */
export const TemperatureEvent = struct({
  name: 'hermon.temperatureEvent',
  size: 24,
  doc: "Hermon temperature event, as in Linux's mlx4/device.h",
  fields: {
    temperature: uint(16, { label: 'current_temperature' }),
    threshold: uint(16, { label: 'warning_threshold' }),
    reserved32: reserved(160),
  },
});

/** Names a virtual function that was reset. */
export const FunctionResetEvent = struct({
  name: 'hermon.functionResetEvent',
  size: 24,
  doc: "Hermon function reset event, as in Linux's mlx4/device.h",
  fields: {
    functionId: uint(32, { label: 'slave_id' }),
    reserved32: reserved(160),
  },
});

/** Names a port that a subnet manager changed, or whose cable is bad. */
export const PortNoticeEvent = struct({
  name: 'hermon.portNoticeEvent',
  size: 24,
  doc: "Hermon port management or cable event, as in Linux's mlx4/device.h",
  fields: {
    reserved0: reserved(24),
    port: uint(8),
    parameters: bytes(20, { label: 'params', doc: 'They depend on the subtype' }),
  },
});

const EVENT_DATA = {
  ...queueEvents(QueueEvent),
  eeContextFatal: QueueEvent,
  completion: CompletionEvent,
  cqError: CqErrorEvent,
  portChange: PortEvent,
  command: CommandEvent,
  eccError: EccEvent,
  gpio: GpioEvent,
  fatalWarning: TemperatureEvent,
  functionReset: FunctionResetEvent,
  portManagementChange: PortNoticeEvent,
  recoverableError: PortNoticeEvent,
};

/** An entry of an event queue. Its `type` chooses the layout of `data`. */
export const Eqe = struct({
  name: 'hermon.eqe',
  label: 'hermonprm_event_queue_entry',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Hermon EQE, as in MT25408_PRM.h',
  fields: {
    subtype: uint(8, { hex: true, label: 'event_sub_type' }),
    reserved8: reserved(8),
    type: enumeration(8, EventType, { label: 'event_type' }),
    reserved24: reserved(8),
    data: variant('type', EVENT_DATA, { label: 'event_data' }),
    reserved224: reserved(7),
    owner: uint(1, { doc: 'Flips with each lap of the ring' }),
    reserved232: reserved(16),
    functionId: uint(8, { label: 'slave_id' }),
  },
});
