export type {
  QueuePairAttributes,
  QueuePairChanges,
  QueuePairEventType,
  QueuePairState,
} from './common/attributes.js';
export type { AdapterCounters } from './common/counters.js';
export type { VerbsErrorCode } from './common/errors.js';
export { VerbsError } from './common/errors.js';
export type { DeviceLimits } from './common/limits.js';
export type { GlobalRoute, Offloads, Path, QueuePairType, SendOperation } from './common/work.js';
export { MAX_MESSAGE_SIZE } from './common/work.js';
export { attachAdapter } from './device/commands.js';
export type {
  FrameSink,
  HostFace,
  Interrupt,
  PortEventType,
  QueueStatus,
  Setup,
} from './device/face.js';
export type { FamilyName } from './formats/index.js';
export type { Ring, RingSetup, RingShape } from './formats/ring.js';
export type { HostMemory, MappableMemory } from './memory/host-memory.js';
export { LocalMemory } from './memory/local-memory.js';
export type { Access, Segment } from './memory/region.js';
export type { AdapterOptions } from './verbs/adapter.js';
export { Adapter } from './verbs/adapter.js';
export type {
  AtomicRequest,
  ConnectionOptions,
  Endpoint,
  InvalidateRequest,
  MemoryRange,
  QueuePairCapacity,
  ReceiveRequest,
  RequestId,
  SendFlags,
  SharedReceiveQueueOptions,
} from './verbs/arguments.js';
export { connect } from './verbs/connection.js';
export type {
  AsyncEvent,
  BindRequest,
  QueuePairOptions,
  SendRequest,
  TransferRequest,
  VerbsContext,
} from './verbs/model.js';
export {
  AddressHandle,
  CompletionQueue,
  MemoryRegion,
  MemoryWindow,
  ProtectionDomain,
  QueuePair,
  SharedReceiveQueue,
} from './verbs/model.js';
export type { CompletionStatus, MessageSource, WorkCompletion } from './verbs/work-completion.js';
