import { reserved, struct, uint } from '@ibkit/codec';
import { ArmCommand, CQ_ARM_RECORD, CQ_CONSUMER_RECORD, CQ_DOORBELL } from '../common/doorbells.js';

/** Where a driver tells the adapter how many receive WQEs it has posted. */
export const QpDoorbellRecord = struct({
  name: 'hermon.qpDoorbellRecord',
  label: 'hermonprm_qp_db_record',
  size: 4,
  bitOrder: 'dword-lsb',
  doc: 'Hermon QP doorbell record, as in MT25408_PRM.h',
  fields: {
    receiveCounter: uint(16, { label: 'receive_wqe_counter' }),
    reserved16: reserved(16),
  },
});

/** How much of a completion queue a driver has read, as the PRM header has it. */
export const CqConsumerRecord = struct({
  name: 'hermon.cqConsumerRecord',
  label: 'hermonprm_cq_ci_db_record',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Hermon CQ consumer record, as in MT25408_PRM.h',
  fields: CQ_CONSUMER_RECORD,
});

/** Which completion a driver wants an event for, as the PRM header has it. */
export const CqArmRecord = struct({
  name: 'hermon.cqArmRecord',
  label: 'hermonprm_cq_arm_db_record',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Hermon CQ arm record, as in MT25408_PRM.h',
  fields: CQ_ARM_RECORD,
});

/** What a driver writes to the adapter to arm a completion queue. */
export const CqDoorbell = struct({
  name: 'hermon.cqDoorbell',
  label: 'hermonprm_cq_cmd_doorbell',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: 'Hermon CQ doorbell, as in MT25408_PRM.h',
  fields: CQ_DOORBELL,
});

/** What mlx4 drivers write, in place of `CqConsumerRecord` and `CqArmRecord`. */
export const CqDoorbellRecord = struct({
  name: 'hermon.cqDoorbellRecord',
  size: 8,
  bitOrder: 'dword-lsb',
  doc: "Hermon CQ doorbell record, as in Linux's mlx4/cq.h",
  fields: {
    consumerCounter: uint(24),
    reserved24: reserved(8),
    armCounter: uint(24),
    armCommand: uint(3, { names: ArmCommand }),
    reserved59: reserved(1),
    armSequence: uint(2),
    reserved62: reserved(2),
  },
});
