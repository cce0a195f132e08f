import { flag, reserved, struct, uint } from '@ibkit/codec';
import {
  CQ_ARM_RECORD,
  CQ_CONSUMER_RECORD,
  CQ_DOORBELL,
  DoorbellResource,
} from '../common/doorbells.js';
import { WqeOpcode } from './segments.js';

/** Where a driver tells the adapter how much it has posted to one work queue. */
export const QpDoorbellRecord = struct({
  name: 'arbel.qpDoorbellRecord',
  label: 'arbelprm_qp_db_record',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel QP doorbell record, as in MT25218_PRM.h',
  fields: {
    counter: uint(16),
    reserved16: reserved(21),
    resource: uint(3, { names: DoorbellResource, label: 'res' }),
    qpn: uint(24, { hex: true, label: 'qp_number' }),
  },
});

/** How much of a completion queue a driver has read, as the PRM header has it. */
export const CqConsumerRecord = struct({
  name: 'arbel.cqConsumerRecord',
  label: 'arbelprm_cq_ci_db_record',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel CQ consumer record, as in MT25218_PRM.h',
  fields: CQ_CONSUMER_RECORD,
});

/** Which completion a driver wants an event for, as the PRM header has it. */
export const CqArmRecord = struct({
  name: 'arbel.cqArmRecord',
  label: 'arbelprm_cq_arm_db_record',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel CQ arm record, as in MT25218_PRM.h',
  fields: CQ_ARM_RECORD,
});

/** What a driver writes to the adapter to arm a completion queue. */
export const CqDoorbell = struct({
  name: 'arbel.cqDoorbell',
  label: 'arbelprm_cq_cmd_doorbell',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel CQ doorbell, as in MT25218_PRM.h',
  fields: CQ_DOORBELL,
});

/** What a driver writes to the adapter to start a chain of send WQEs. */
export const SendDoorbell = struct({
  name: 'arbel.sendDoorbell',
  label: 'arbelprm_send_doorbell',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Arbel send doorbell, as in MT25218_PRM.h',
  fields: {
    opcode: uint(5, { hex: true, names: WqeOpcode, label: 'nopcode', doc: 'Of the first WQE' }),
    fence: flag({ label: 'f' }),
    reserved6: reserved(2),
    wqeCounter: uint(16, { label: 'wqe_counter' }),
    wqeCount: uint(8, { label: 'wqe_cnt' }),
    ds: uint(6, { label: 'nds', doc: 'The size of the first WQE in 16-byte units' }),
    reserved38: reserved(2),
    qpn: uint(24, { hex: true }),
  },
});
