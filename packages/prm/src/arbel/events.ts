import { enumeration, reserved, struct, uint, variant } from '@ibkit/codec';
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
const EventType = { ...COMMON_EVENTS, ...EARLY_EVENTS } as const;

/** Names a completion queue that has a new entry. */
export const CompletionEvent = struct({
  name: 'arbel.completionEvent',
  label: 'arbelprm_completion_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel completion event, as in MT25218_PRM.h',
  fields: COMPLETION_EVENT,
});

/** Names the queue pair or shared receive queue that an event is about. */
export const QueueEvent = struct({
  name: 'arbel.queueEvent',
  label: 'arbelprm_qp_ee_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel queue event, as in MT25218_PRM.h',
  fields: QUEUE_EVENT,
});

/** Says why a completion queue failed. */
export const CqErrorEvent = struct({
  name: 'arbel.cqErrorEvent',
  label: 'arbelprm_completion_queue_error',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel CQ error event, as in MT25218_PRM.h',
  fields: CQ_ERROR_EVENT,
});

/** Names a port that changed. The EQE's `subtype` is 1 for down and 4 for active. */
export const PortEvent = struct({
  name: 'arbel.portEvent',
  label: 'arbelprm_port_state_change',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel port event, as in MT25218_PRM.h',
  fields: PORT_EVENT,
});

/** Reports that a firmware command has finished. */
export const CommandEvent = struct({
  name: 'arbel.commandEvent',
  label: 'arbelprm_hcr_completion_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel command event, as in MT25218_PRM.h',
  fields: COMMAND_EVENT,
});

/** Locates an error in the adapter's own memory. */
export const EccEvent = struct({
  name: 'arbel.eccEvent',
  label: 'arbelprm_ecc_detect_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel ECC event, as in MT25218_PRM.h',
  fields: ECC_EVENT,
});

/** Locates an error that a background scan of the adapter's own memory found. */
export const ScrubbingEvent = struct({
  name: 'arbel.scrubbingEvent',
  label: 'arbelprm_scrubbing_event',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel scrubbing event, as in MT25218_PRM.h',
  fields: ECC_EVENT,
});

/** A clock and two counters of one unit of the adapter. */
export const PerformanceMonitors = struct({
  name: 'arbel.performanceMonitors',
  label: 'arbelprm_performance_monitors',
  size: 16,
  bitOrder: 'dword-lsb',
  doc: 'Arbel performance monitors, as in MT25218_PRM.h',
  fields: PERFORMANCE_MONITORS,
});

/** The counters of a performance monitor, when one of them overflowed. */
export const PerformanceMonitorEvent = struct({
  name: 'arbel.performanceMonitorEvent',
  label: 'arbelprm_performance_monitor_event',
  size: 28,
  bitOrder: 'dword-lsb',
  doc: 'Arbel performance monitor event, as in MT25218_PRM.h',
  fields: {
    snapshot: PerformanceMonitors,
    monitor: uint(8, { label: 'monitor_number' }),
    reserved136: reserved(88),
  },
});

/** Says which pins changed. */
export const GpioEvent = struct({
  name: 'arbel.gpioEvent',
  label: 'arbelprm_gpio_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel GPIO event, as in MT25218_PRM.h',
  fields: GPIO_EVENT,
});

/** An access to a page that is not present. */
export const PageFaultEvent = struct({
  name: 'arbel.pageFaultEvent',
  label: 'arbelprm_page_fault_event_data',
  size: 24,
  bitOrder: 'dword-lsb',
  doc: 'Arbel page fault event, as in MT25218_PRM.h',
  fields: PAGE_FAULT_EVENT,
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
};

/** An entry of an event queue. Its `type` chooses the layout of `data`. */
export const Eqe = struct({
  name: 'arbel.eqe',
  label: 'arbelprm_event_queue_entry',
  size: 32,
  bitOrder: 'dword-lsb',
  doc: 'Arbel EQE, as in MT25218_PRM.h',
  fields: {
    subtype: uint(8, { hex: true, label: 'event_sub_type' }),
    reserved8: reserved(8),
    type: enumeration(8, EventType, { label: 'event_type' }),
    reserved24: reserved(8),
    data: variant('type', EVENT_DATA, { label: 'event_data' }),
    reserved224: reserved(7),
    owner: uint(1, { doc: '0 is software, 1 is hardware' }),
    reserved232: reserved(24),
  },
});
