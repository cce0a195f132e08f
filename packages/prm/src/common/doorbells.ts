import { reserved, uint } from '@ibkit/codec';

export const DoorbellResource = {
  none: 0,
  cqConsumer: 1,
  cqArm: 2,
  sendQueue: 3,
  receiveQueue: 4,
  srq: 5,
  groupSeparator: 7,
};

export const ArmCommand = { solicited: 1, next: 2, multiple: 3 };

export const CQ_CONSUMER_RECORD = {
  counter: uint(32),
  reserved32: reserved(5),
  resource: uint(3, { names: DoorbellResource, label: 'res' }),
  cqn: uint(24, { hex: true, label: 'cq_number' }),
};

export const CQ_ARM_RECORD = {
  counter: uint(32),
  command: uint(3, { names: ArmCommand, label: 'cmd' }),
  sequence: uint(2, { label: 'cmd_sn' }),
  resource: uint(3, { names: DoorbellResource, label: 'res' }),
  cqn: uint(24, { hex: true, label: 'cq_number' }),
};

export const CQ_DOORBELL = {
  cqn: uint(24, { hex: true }),
  command: uint(3, { names: ArmCommand, label: 'cmd' }),
  reserved27: reserved(1),
  sequence: uint(2, { label: 'cmd_sn' }),
  reserved30: reserved(2),
  parameter: uint(32, { hex: true, label: 'cq_param' }),
};
