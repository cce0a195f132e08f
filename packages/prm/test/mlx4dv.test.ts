import { CompletionSyndrome, hermon } from '@ibkit/prm';
import { describe, expect, test } from 'vitest';
import { hasCompiler } from '#oracle';
import { expectSameConstants, expectSameFields, OPCODES, SYNDROMES, unread } from './c-header.ts';

const HEADER = 'infiniband/mlx4dv.h';

const addressVector = (path, av) => ({
  [`${path}pd`]: `${av}port_pd & 0xffffff`,
  [`${path}port`]: `${av}port_pd >> 24 & 3`,
  [`${path}forceLoopback`]: `${av}port_pd >> 31`,
  [`${path}grh`]: `${av}g_slid >> 7`,
  [`${path}pathBits`]: `${av}g_slid & 0x7f`,
  [`${path}dlid`]: `${av}dlid`,
  [`${path}gidIndex`]: `${av}gid_index & 0x7f`,
  [`${path}staticRate`]: `${av}stat_rate & 15`,
  [`${path}hopLimit`]: `${av}hop_limit`,
  [`${path}sl`]: `${av}sl_tclass_flowlabel >> 28`,
  [`${path}trafficClass`]: `${av}sl_tclass_flowlabel >> 20 & 0xff`,
  [`${path}flowLabel`]: `${av}sl_tclass_flowlabel & 0xfffff`,
  [`${path}dgid`]: `${av}dgid`,
});

const CQE = {
  qpn: '$vlan_my_qpn & MLX4_CQE_QPN_MASK',
  wqeCounter: '$wqe_index',
  opcode: '$owner_sr_opcode & MLX4_CQE_OPCODE_MASK',
  isSend: 'HAS($owner_sr_opcode, MLX4_CQE_IS_SEND_MASK)',
  owner: 'HAS($owner_sr_opcode, MLX4_CQE_OWNER_MASK)',
};

/** For each of our fields, how a C program reads it through rdma-core's header. */
const IN_C = [
  {
    layout: hermon.ControlSegment,
    type: 'struct mlx4_wqe_ctrl_seg',
    fields: {
      opcode: '$owner_opcode & 0x1f',
      owner: '$owner_opcode >> 31',
      ds: '$fence_size & 0x3f',
      fence: 'HAS($fence_size, MLX4_WQE_CTRL_FENCE)',
      blueFlameQpn: '$bf_qpn >> 8',
      forceLoopback: '$srcrb_flags16[1] & 1',
      solicited: 'HAS($srcrb_flags, MLX4_WQE_CTRL_SOLICIT)',
      ce: '($srcrb_flags & MLX4_WQE_CTRL_CQ_UPDATE) >> 2',
      ipChecksum: 'HAS($srcrb_flags, MLX4_WQE_CTRL_IP_HDR_CSUM)',
      l4Checksum: 'HAS($srcrb_flags, MLX4_WQE_CTRL_TCP_UDP_CSUM)',
      strongOrdering: 'HAS($srcrb_flags, MLX4_WQE_CTRL_STRONG_ORDER)',
      remoteSrqn: '$srcrb_flags >> 8',
      immediate: '$imm',
    },
  },
  {
    layout: hermon.AddressVector,
    type: 'struct mlx4_av',
    fields: { ...addressVector('', '$') },
  },
  {
    layout: hermon.DatagramSegment,
    type: 'struct mlx4_wqe_datagram_seg',
    fields: {
      ...addressVector('addressVector.', '$av.'),
      destQp: '$dqpn & 0xffffff',
      qKey: '$qkey',
      vlan: '$vlan',
      macHigh: '$mac >> 32',
      macLow: '$mac & 0xffffffff',
    },
  },
  {
    layout: hermon.RemoteAddressSegment,
    type: 'struct mlx4_wqe_raddr_seg',
    fields: { address: '$raddr', rkey: '$rkey' },
  },
  {
    layout: hermon.AtomicSegment,
    type: 'struct mlx4_wqe_atomic_seg',
    fields: { swapOrAdd: '$swap_add', compare: '$compare' },
  },
  {
    layout: hermon.BindSegment,
    type: 'struct mlx4_wqe_bind_seg',
    fields: {
      remoteRead: 'HAS($flags1, MLX4_WQE_MW_REMOTE_READ)',
      remoteWrite: 'HAS($flags1, MLX4_WQE_MW_REMOTE_WRITE)',
      atomic: 'HAS($flags1, MLX4_WQE_MW_ATOMIC)',
      zeroBased: 'HAS($flags2, MLX4_WQE_BIND_ZERO_BASED)',
      type2: 'HAS($flags2, MLX4_WQE_BIND_TYPE_2)',
      newRkey: '$new_rkey',
      regionLkey: '$lkey',
      address: '$addr',
      length: '$length',
    },
  },
  {
    layout: hermon.LocalInvalidateSegment,
    type: 'struct mlx4_wqe_local_inval_seg',
    fields: { keyLow: '$mem_key & 0xffffff', keyHigh: '$mem_key >> 24' },
  },
  {
    layout: hermon.DataSegment,
    type: 'struct mlx4_wqe_data_seg',
    fields: {
      byteCount: '$byte_count & 0x7fffffff',
      inline: 'HAS($byte_count, MLX4_INLINE_SEG)',
      lkey: '$lkey',
      address: '$addr',
    },
  },
  {
    layout: hermon.InlineHeader,
    type: 'struct mlx4_wqe_inline_seg',
    fields: { byteCount: '$byte_count & 0x3ff', inline: 'HAS($byte_count, MLX4_INLINE_SEG)' },
  },
  {
    layout: hermon.LsoSegment,
    type: 'struct mlx4_wqe_lso_seg',
    fields: { mss: '$mss_hdr_size >> 16', headerSize: '$mss_hdr_size & 0xffff' },
  },
  {
    layout: hermon.SrqNextSegment,
    type: 'struct mlx4_wqe_srq_next_seg',
    fields: { nextWqeIndex: '$next_wqe_index' },
  },
  {
    layout: hermon.Cqe,
    type: 'struct mlx4_cqe',
    fields: {
      ...CQE,
      vlanPresent: '$vlan_my_qpn / MLX4_CQE_VLAN_PRESENT_MASK & 3',
      d2s: '$vlan_my_qpn >> 26 & 1',
      fcrcSd: '$vlan_my_qpn >> 27 & 1',
      forceLoopback: '$vlan_my_qpn >> 28 & 1',
      difError: '$vlan_my_qpn >> 31',
      immediate: '$immed_rss_invalid',
      remoteQpn: '$g_mlpath_rqpn & 0xffffff',
      pathBits: '$g_mlpath_rqpn >> 24 & 0x7f',
      grh: '$g_mlpath_rqpn >> 31',
      sl: '$sl_vid >> 12',
      vlanId: '$sl_vid & 0xfff',
      slid: '$rlid',
      status: '$status',
      byteCount: '$byte_cnt',
      checksum: '$checksum',
      timestampLow: '$ts_15_8 << 8 | $ts_7_0',
      inlineScatter: '$owner_sr_opcode >> 5 & 1',
    },
  },
  {
    layout: hermon.ErrorCqe,
    type: 'struct mlx4_err_cqe',
    fields: { ...CQE, syndrome: '$syndrome', vendorSyndrome: '$vendor_err' },
  },
];

describe.skipIf(!hasCompiler(HEADER, 'libibverbs-dev'))(HEADER, () => {
  test('gives the same value of each field on random bytes', () => {
    expectSameFields(HEADER, IN_C);
  });

  test('has no other hardware struct or member', () => {
    expect(unread(HEADER, 'mlx4_', IN_C)).toEqual([
      // One overlays members that are read, and the other has no size.
      'struct mlx4_cqe: ts_47_16',
      'struct mlx4_wqe_lso_seg: header',
    ]);
  });

  test('has the same constants', () => {
    expectSameConstants(HEADER, [
      ['MLX4_', hermon, { END_OF_LIST_KEY: 'INVALID_LKEY' }],
      [
        'MLX4_OPCODE_',
        hermon.WqeOpcode,
        {
          ...OPCODES,
          lso: 'LSO',
          maskedCompareSwap: 'MASKED_ATOMIC_CS',
          maskedFetchAdd: 'MASKED_ATOMIC_FA',
          bindWindow: 'BIND_MW',
        },
      ],
      [
        'MLX4_RECV_OPCODE_',
        hermon.ReceiveOpcode,
        {
          writeWithImmediate: 'RDMA_WRITE_IMM',
          send: 'SEND',
          sendWithImmediate: 'SEND_IMM',
          sendWithInvalidate: 'SEND_INVAL',
        },
      ],
      ['MLX4_CQE_OPCODE_', hermon.CqeOpcode, { error: 'ERROR', resize: 'RESIZE' }],
      ['MLX4_CQE_SYNDROME_', CompletionSyndrome, SYNDROMES],
    ]);
  });
});
