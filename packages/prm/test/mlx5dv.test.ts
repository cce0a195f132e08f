import { CompletionSyndrome, mlx5 } from '@ibkit/prm';
import { describe, expect, test } from 'vitest';
import { hasCompiler } from '#oracle';
import { expectSameConstants, expectSameFields, OPCODES, SYNDROMES, unread } from './c-header.ts';

const HEADER = 'infiniband/mlx5dv.h';

const lastWords = (qpnWord) => ({
  qpn: `${qpnWord} & 0xffffff`,
  wqeOpcode: `${qpnWord} >> 24`,
  wqeCounter: '$wqe_counter',
  signature: '$signature',
  owner: '$op_own & MLX5_CQE_OWNER_MASK',
  opcode: 'mlx5dv_get_cqe_opcode((void *)s)',
  format: 'mlx5dv_get_cqe_format((void *)s)',
  solicited: 'mlx5dv_get_cqe_se((void *)s)',
});

const BASE_ADDRESS_VECTOR = {
  qKey: '$key.qkey.qkey',
  dcKeyLow: '$key.dc_key & 0xffffffff',
  extended: 'HAS($dqp_dct, MLX5_EXTENDED_UD_AV)',
  destQp: '$dqp_dct & 0xffffff',
  staticRate: '$stat_rate_sl >> 4',
  sl: '$stat_rate_sl & 15',
  forceLoopback: '$fl_mlid >> 7',
  pathBits: '$fl_mlid & 0x7f',
  dlid: '$rlid',
};

/** For each of our fields, how a C program reads it through rdma-core's header. */
const IN_C = [
  {
    layout: mlx5.ControlSegment,
    type: 'struct mlx5_wqe_ctrl_seg',
    fields: {
      opcode: '$opmod_idx_opcode & 0xff',
      wqeIndex: '$opmod_idx_opcode >> 8 & 0xffff',
      opcodeModifier: '$opmod_idx_opcode >> 24',
      ds: '$qpn_ds & 0x3f',
      qpn: '$qpn_ds >> 8',
      signature: '$signature',
      streamChannel: '$dci_stream_channel_id',
      solicited: 'HAS($fm_ce_se, MLX5_WQE_CTRL_SOLICITED)',
      ce: '$fm_ce_se >> 2 & 3',
      fenceMode: '$fm_ce_se / MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE',
      immediate: '$imm',
    },
  },
  {
    layout: mlx5.RemoteAddressSegment,
    type: 'struct mlx5_wqe_raddr_seg',
    fields: { address: '$raddr', rkey: '$rkey' },
  },
  {
    layout: mlx5.AtomicSegment,
    type: 'struct mlx5_wqe_atomic_seg',
    fields: { swapOrAdd: '$swap_add', compare: '$compare' },
  },
  {
    layout: mlx5.DataSegment,
    type: 'struct mlx5_wqe_data_seg',
    fields: {
      byteCount: '$byte_count & ~MLX5_INLINE_SEG',
      inline: 'HAS($byte_count, MLX5_INLINE_SEG)',
      lkey: '$lkey',
      address: '$addr',
    },
  },
  {
    layout: mlx5.InlineHeader,
    type: 'struct mlx5_wqe_inl_data_seg',
    fields: { byteCount: '$byte_count & 0x3ff', inline: 'HAS($byte_count, MLX5_INLINE_SEG)' },
  },
  {
    layout: mlx5.SrqNextSegment,
    type: 'struct mlx5_wqe_srq_next_seg',
    fields: { nextWqeIndex: '$next_wqe_index', signature: '$signature' },
  },
  {
    layout: mlx5.ShortDatagramSegment,
    type: 'struct mlx5_wqe_av',
    fields: { ...BASE_ADDRESS_VECTOR },
    size: 'offsetof(struct mlx5_wqe_av, reserved0)',
  },
  {
    layout: mlx5.DatagramSegment,
    type: 'struct mlx5_wqe_av',
    fields: {
      ...BASE_ADDRESS_VECTOR,
      mac: '$rmac',
      trafficClass: '$tclass',
      hopLimit: '$hop_limit',
      grh: '$grh_gid_fl >> 30 & 1',
      gidIndex: '$grh_gid_fl >> 20 & 0xff',
      flowLabel: '$grh_gid_fl & 0xfffff',
      dgid: '$rgid',
    },
    size: 'sizeof(struct mlx5_wqe_datagram_seg)',
  },
  {
    layout: mlx5.EthernetSegment,
    type: 'struct mlx5_wqe_eth_seg',
    fields: {
      l4Checksum: 'HAS($cs_flags, MLX5_ETH_WQE_L4_CSUM)',
      l3Checksum: 'HAS($cs_flags, MLX5_ETH_WQE_L3_CSUM)',
      innerL4Checksum: '$cs_flags >> 5 & 1',
      innerL3Checksum: '$cs_flags >> 4 & 1',
      mss: '$mss & 0x3fff',
      insertVlan: '$inline_hdr_sz >> 15',
      insertTrailer: '$inline_hdr_sz >> 14 & 1',
      inlineHeaderSize: '$inline_hdr_sz & 0x3ff',
      inlineHeaderStart: '$inline_hdr_start',
    },
    absent: [
      'outerL4Offset',
      'outerL3Offset',
      'innerL4Offset',
      'innerL3Offset',
      'parserFlags',
      'metadata',
    ],
    size: 'offsetof(struct mlx5_wqe_eth_seg, inline_hdr)',
  },
  {
    layout: mlx5.ShomronControlSegment,
    type: 'struct { struct mlx5_wqe_ctrl_seg c; struct mlx5_wqe_eth_seg e; }',
    fields: {
      opcode: '$c.opmod_idx_opcode & 0xff',
      wqeIndex: '$c.opmod_idx_opcode >> 8 & 0xffff',
      ds: '$c.qpn_ds & 0x3f',
      qpn: '$c.qpn_ds >> 8',
      ce: '$c.fm_ce_se >> 2 & 3',
      mss: '$e.mss & 0x3fff',
      cs13Inner: '$e.cs_flags >> 4 & 1',
      cs14Inner: '$e.cs_flags >> 5 & 1',
      cs13: 'HAS($e.cs_flags, MLX5_ETH_WQE_L3_CSUM)',
      cs14: 'HAS($e.cs_flags, MLX5_ETH_WQE_L4_CSUM)',
      inlineHeadersSize: '$e.inline_hdr_sz & 0x3ff',
      inlineHeaders1: '$e.inline_hdr_start',
      inlineHeaders2: '$e.inline_hdr >> 96',
      inlineHeaders3: '$e.inline_hdr >> 64 & 0xffffffff',
      inlineHeaders4: '$e.inline_hdr >> 32 & 0xffffffff',
      inlineHeaders5: '$e.inline_hdr & 0xffffffff',
    },
  },
  {
    layout: mlx5.TagMatchingSegment,
    type: 'struct mlx5_wqe_tm_seg',
    fields: {
      opcode: '$opcode',
      flags: '$flags',
      index: '$index',
      softwareCount: '$sw_cnt',
      tag: '$append_tag',
      mask: '$append_mask',
    },
  },
  {
    layout: mlx5.UmrControlSegment,
    type: 'struct mlx5_wqe_umr_ctrl_seg',
    fields: {
      inline: 'HAS($flags, MLX5_WQE_UMR_CTRL_FLAG_INLINE)',
      checkFree: '$flags / MLX5_WQE_UMR_CTRL_FLAG_CHECK_FREE & 3',
      useOffset: 'HAS($flags, MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET)',
      checkQpn: 'HAS($flags, MLX5_WQE_UMR_CTRL_FLAG_CHECK_QPN)',
      translationsSize: '$klm_octowords',
      bsfSize: '$bsf_octowords',
      mask: '$mkey_mask',
    },
    absent: ['offsetHigh'],
  },
  {
    layout: mlx5.KlmEntry,
    type: 'struct mlx5_wqe_umr_klm_seg',
    fields: { byteCount: '$byte_count', key: '$mkey', address: '$address' },
  },
  {
    layout: mlx5.RepeatBlock,
    type: 'struct mlx5_wqe_umr_repeat_block_seg',
    fields: {
      byteCount: '$byte_count',
      operation: '$op',
      repeatCount: '$repeat_count',
      entryCount: '$num_ent',
    },
  },
  {
    layout: mlx5.RepeatEntry,
    type: 'struct mlx5_wqe_umr_repeat_ent_seg',
    fields: {
      stride: '$stride',
      byteCount: '$byte_count',
      key: '$memkey',
      address: '$va',
    },
  },
  {
    layout: mlx5.MemoryKeyContext,
    type: 'struct mlx5_wqe_mkey_context_seg',
    fields: {
      free: 'HAS($free, MLX5_WQE_MKEY_CONTEXT_FREE)',
      accessModeHigh: '$free >> 2 & 7',
      umrEnabled: '$access_flags >> 7',
      atomic: 'HAS($access_flags, MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_ATOMIC)',
      remoteWrite: 'HAS($access_flags, MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_REMOTE_WRITE)',
      remoteRead: 'HAS($access_flags, MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_REMOTE_READ)',
      localWrite: 'HAS($access_flags, MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_LOCAL_WRITE)',
      localRead: 'HAS($access_flags, MLX5_WQE_MKEY_CONTEXT_ACCESS_FLAGS_LOCAL_READ)',
      accessMode: '$access_flags & 3',
      translationMode: '$sf >> 4 & 3',
      qpn: '$qpn_mkey >> 8',
      keyTag: '$qpn_mkey & 0xff',
      length64: '$flags_pd >> 31',
      bsfEnabled: '$flags_pd >> 30 & 1',
      syncUmr: '$flags_pd >> 29 & 1',
      expectedSignatureErrors: '$flags_pd >> 26 & 1',
      remoteInvalidate: '$flags_pd >> 24 & 1',
      pd: '$flags_pd & 0xffffff',
      address: '$start_addr',
      length: '$len',
      bsfSize: '$bsf_octword_size',
      translationsSize: '$translations_octword_size',
      relaxedReads: '$log_page_size >> 6 & 1',
      logPageSize: '$log_page_size & 0x3f',
    },
    absent: ['relaxedWrites', 'smallFence', 'crossingVhcaId'],
  },
  {
    layout: mlx5.Cqe,
    type: 'struct mlx5_cqe64',
    fields: {
      wqeId: '$wqe_id',
      pathBits: '$ml_path',
      slid: '$slid',
      remoteQpn: '$flags_rqpn & 0xffffff',
      sl: '$flags_rqpn >> 24 & 15',
      grh: '$flags_rqpn >> 28 & 3',
      l2Ok: 'HAS($hds_ip_ext, MLX5_CQE_L2_OK)',
      l3Ok: 'HAS($hds_ip_ext, MLX5_CQE_L3_OK)',
      l4Ok: 'HAS($hds_ip_ext, MLX5_CQE_L4_OK)',
      hasVlan: '$l4_hdr_type_etc & 1',
      l3Type: '$l4_hdr_type_etc >> 2 & 3',
      l4Type: '$l4_hdr_type_etc >> 4 & 7',
      vlan: '$vlan_info',
      srqn: '$srqn_uidx & 0xffffff',
      lroSegments: '$srqn_uidx >> 24',
      immediate: '$imm_inval_pkey',
      app: '$app',
      appOperation: '$app_op',
      appInfo: '$app_info',
      byteCount: '$byte_cnt',
      timestamp: '$timestamp',
      ...lastWords('$sop_drop_qpn'),
    },
    absent: [
      'offloads',
      'lroTcpWindow',
      'lroMinTtl',
      'lroFlags',
      'lroAck',
      'rssHash',
      'rssHashType',
      'checksum',
    ],
  },
  {
    layout: mlx5.ErrorCqe,
    type: 'struct mlx5_err_cqe',
    fields: {
      srqn: '$srqn & 0xffffff',
      syndrome: '$syndrome',
      vendorSyndrome: '$vendor_err_synd',
      ...lastWords('$s_wqe_opcode_qpn'),
    },
    absent: ['hardwareSyndromeType', 'hardwareSyndrome'],
  },
  {
    layout: mlx5.TagMatchingCqe,
    type: 'struct mlx5_tm_cqe',
    fields: { success: 'HAS($success, MLX5_TMC_SUCCESS)', hardwareCount: '$hw_phase_cnt' },
  },
  {
    layout: mlx5.QpDoorbellRecord,
    type: 'struct { __be32 db[2]; }',
    fields: {
      receiveCounter: '$db[MLX5_RCV_DBR] & 0xffff',
      sendCounter: '$db[MLX5_SND_DBR] & 0xffff',
    },
  },
];

describe.skipIf(!hasCompiler(HEADER, 'libibverbs-dev'))(HEADER, () => {
  test('gives the same value of each field on random bytes', () => {
    expectSameFields(HEADER, IN_C);
  });

  test('has no other hardware struct or member', () => {
    expect(unread(HEADER, 'mlx5_(?!ib_uapi)', IN_C)).toEqual([
      // Each of these overlays, holds or precedes something that is read.
      'struct mlx5_cqe64: tm_cqe',
      'struct mlx5_cqe64: tmh',
      'struct mlx5_mprq_wqe',
      'struct mlx5_wqe_datagram_seg',
      'struct mlx5_wqe_eth_seg: inline_hdr',
      'struct mlx5_wqe_umr_ctrl_seg: translation_offset',
      'struct mlx5_wqe_umr_repeat_block_seg: entries',
      'struct mlx5_wqe_mkey_context_seg: inseg',
    ]);
  });

  test('has the same constants', () => {
    expectSameConstants(HEADER, [
      [
        'MLX5_',
        mlx5,
        {
          BLOCK_SIZE: 'SEND_WQE_BB',
          END_OF_LIST_KEY: 'INVALID_LKEY',
          ALWAYS_COMPLETE: 'WQE_CTRL_CQ_UPDATE >> 2',
        },
      ],
      [
        'MLX5_OPCODE_',
        mlx5.WqeOpcode,
        {
          ...OPCODES,
          lso: 'TSO',
          maskedCompareSwap: 'ATOMIC_MASKED_CS',
          maskedFetchAdd: 'ATOMIC_MASKED_FA',
          setPsv: 'SET_PSV',
          umr: 'UMR',
          tagMatching: 'TAG_MATCHING',
          flowTableAccess: 'FLOW_TBL_ACCESS',
          mmo: 'MMO',
        },
      ],
      [
        'MLX5_CQE_',
        mlx5.CqeOpcode,
        {
          requester: 'REQ',
          responderWriteWithImmediate: 'RESP_WR_IMM',
          responderSend: 'RESP_SEND',
          responderSendWithImmediate: 'RESP_SEND_IMM',
          responderSendWithInvalidate: 'RESP_SEND_INV',
          resize: 'RESIZE_CQ',
          noPacket: 'NO_PACKET',
          signatureError: 'SIG_ERR',
          requesterError: 'REQ_ERR',
          responderError: 'RESP_ERR',
          invalid: 'INVALID',
        },
      ],
      ['MLX5_CQE_SYNDROME_', CompletionSyndrome, SYNDROMES],
    ]);
  });
});
