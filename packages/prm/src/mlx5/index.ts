export { Cqe, CqeOpcode, ErrorCqe } from './completions.js';
export { CqDoorbellRecord, QpDoorbellRecord } from './doorbells.js';
export {
  ALWAYS_COMPLETE,
  BLOCK_SIZE,
  ControlSegment,
  DataSegment,
  END_OF_LIST_KEY,
  RemoteAddressSegment,
  WqeOpcode,
} from './work-queues.js';
