import { array, bytes, flag, reserved, struct, uint } from '@ibkit/codec';

/** Sets the running signature of a memory key that checks its data. */
export const SetPsvSegment = struct({
  name: 'mlx5.setPsvSegment',
  label: 'mlx5_seg_set_psv',
  size: 16,
  doc: "mlx5 set PSV segment, as in Linux's mlx5/qp.h",
  fields: {
    psvIndex: uint(32, { hex: true, label: 'psv_num' }),
    syndrome: uint(16, { hex: true }),
    status: uint(16, { hex: true }),
    signature: uint(32, { hex: true, label: 'transient_sig' }),
    referenceTag: uint(32, { hex: true, label: 'ref_tag' }),
  },
});

/** Copies running signatures to memory. */
export const GetPsvSegment = struct({
  name: 'mlx5.getPsvSegment',
  label: 'mlx5_seg_get_psv',
  size: 48,
  doc: "mlx5 get PSV segment, as in Linux's mlx5/qp.h",
  fields: {
    reserved0: reserved(152),
    psvCount: uint(8, { label: 'num_psv' }),
    lkey: uint(32, { hex: true, label: 'l_key' }),
    address: uint(64, { hex: true, label: 'va' }),
    psvIndexes: array(uint(32, { hex: true }), 4, { label: 'psv_index' }),
  },
});

/** Compares running signatures with those in memory. */
export const CheckPsvSegment = struct({
  name: 'mlx5.checkPsvSegment',
  label: 'mlx5_seg_check_psv',
  size: 48,
  doc: "mlx5 check PSV segment, as in Linux's mlx5/qp.h",
  fields: {
    reserved0: reserved(16),
    coalescingOperation: uint(16, { hex: true, label: 'err_coalescing_op' }),
    reserved32: reserved(16),
    transportErrorOperation: uint(16, { hex: true, label: 'xport_err_op' }),
    reserved64: reserved(16),
    transportErrorMask: uint(16, { hex: true, label: 'xport_err_mask' }),
    reserved96: reserved(56),
    psvCount: uint(8, { label: 'num_psv' }),
    lkey: uint(32, { hex: true, label: 'l_key' }),
    address: uint(64, { hex: true, label: 'va' }),
    psvIndexes: array(uint(32, { hex: true }), 4, { label: 'psv_index' }),
  },
});

/** The T10 DIF settings of the wire side or the memory side. */
export const DifSettings = struct({
  name: 'mlx5.difSettings',
  label: 'mlx5_bsf_inl',
  size: 16,
  doc: "mlx5 DIF settings, as in Linux's mlx5/qp.h",
  fields: {
    valid: flag(),
    refresh: flag(),
    reserved2: reserved(14),
    appTag: uint(16, { hex: true, label: 'dif_apptag' }),
    referenceTag: uint(32, { hex: true, label: 'dif_reftag' }),
    guardType: uint(8, { label: 'sig_type', doc: '1 is a CRC, 2 an IP checksum' }),
    seedFlags: uint(8, { hex: true, label: 'rp_inv_seed' }),
    reserved80: reserved(24),
    checkFlags: uint(8, { hex: true, label: 'dif_inc_ref_guard_check' }),
    appTagMask: uint(16, { hex: true, label: 'dif_app_bitmask_check' }),
  },
});

/** The byte stream format of a memory key that adds, checks or strips signatures. */
export const SignatureBsf = struct({
  name: 'mlx5.signatureBsf',
  label: 'mlx5_bsf',
  size: 64,
  doc: "mlx5 signature BSF, as in Linux's mlx5/qp.h",
  fields: {
    bsfSize: uint(2),
    reserved2: reserved(1),
    sameBlockSize: flag({ label: 'sbs' }),
    bsfType: uint(4, { doc: '0 is a signature, 1 encryption' }),
    checkMask: uint(8, { hex: true, label: 'check_byte_mask' }),
    wireSelector: uint(8, { hex: true, label: 'wire', doc: 'A block size, or the bytes to copy' }),
    memorySelector: uint(8, { hex: true, label: 'mem' }),
    dataSize: uint(32, { label: 'raw_data_size' }),
    wireFormat: uint(8, { hex: true, label: 'w_bfs' }),
    wirePsv: uint(24, { hex: true, label: 'w_psv' }),
    memoryFormat: uint(8, { hex: true, label: 'm_bfs' }),
    memoryPsv: uint(24, { hex: true, label: 'm_psv' }),
    prologue: uint(32, { hex: true, label: 't_init_gen_pro_size' }),
    epilogue: uint(32, { hex: true, label: 'rsvd_epi_size' }),
    wireTransaction: uint(32, { hex: true, label: 'w_tfs_psv' }),
    memoryTransaction: uint(32, { hex: true, label: 'm_tfs_psv' }),
    wireDif: DifSettings,
    memoryDif: DifSettings,
  },
});

/** The byte stream format of a memory key that encrypts. */
export const CryptoBsf = struct({
  name: 'mlx5.cryptoBsf',
  label: 'mlx5_crypto_bsf',
  size: 64,
  doc: "mlx5 crypto BSF, as in rdma-core's mlx5/wqe.h",
  fields: {
    bsfSize: uint(2),
    reserved2: reserved(2),
    bsfType: uint(4, { doc: '0 is a signature, 1 encryption' }),
    order: uint(8, { label: 'enc_order' }),
    reserved16: reserved(8),
    standard: uint(8, { label: 'enc_standard' }),
    dataSize: uint(32, { label: 'raw_data_size' }),
    blockSize: uint(8, { hex: true, label: 'bs_pointer' }),
    reserved72: reserved(56),
    tweak: bytes(16, { label: 'xts_init_tweak' }),
    reserved256: reserved(8),
    dek: uint(24, { hex: true, label: 'dek_ptr', doc: 'The number of the encryption key' }),
    reserved288: reserved(32),
    keyTag: bytes(8, { label: 'keytag' }),
    reserved384: reserved(128),
  },
});
