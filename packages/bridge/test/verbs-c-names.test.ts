import { expect, test } from 'vitest';
import { withCNames } from '../dist/verbs/c-names.js';

// The names on the right are those of <infiniband/verbs.h>.
test.for([
  [
    'verbsModifyQp',
    'rc from init to readyToReceive needs mtu, maxIncomingReads',
    'RC from INIT to RTR needs IBV_QP_PATH_MTU, IBV_QP_MAX_DEST_RD_ATOMIC',
  ],
  [
    'verbsModifyQp',
    'ud from reset to init cannot set access',
    'UD from RESET to INIT cannot set IBV_QP_ACCESS_FLAGS',
  ],
  [
    'verbsModifyQp',
    'maxIncomingReads must be from 0 to 16',
    'max_dest_rd_atomic must be from 0 to 16',
  ],
  ['verbsModifyQp', 'the port has no GID at gidIndex 3', 'the port has no GID at sgid_index 3'],
  ['verbsCreateQp', 'maxSegments must be from 0 to 30', 'max_send_sge must be from 0 to 30'],
  ['verbsCreateSrq', 'maxSegments must be from 0 to 30', 'max_sge must be from 0 to 30'],
  ['verbsCreateCq', 'depth must be from 1 to 9', 'cqe must be from 1 to 9'],
])('%s: %s', ([call, refusal, inC]) => expect(withCNames(refusal, call)).toBe(inC));
