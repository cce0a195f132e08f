// The vendor publishes no list. Each entry says no more than the source that its comment names.
import { checkKeys, type KeyTable } from '@ibkit/codec';
import { CompletionSyndrome as Syndrome } from '../syndromes.js';

/** The codes in an error CQE. Only mlx5 has a hardware syndrome. */
export interface CompletionCodes {
  /** One of `CompletionSyndrome`. */
  readonly syndrome: number;
  /** The finer reason, which programs print as `vendor_err`. */
  readonly vendorSyndrome: number;
  /** `hw_err_synd` in an mlx5 CQE. */
  readonly hardwareSyndrome?: number | undefined;
}

const CODE_KEYS: KeyTable<CompletionCodes> = {
  syndrome: true,
  vendorSyndrome: true,
  hardwareSyndrome: true,
};

type Entry = readonly [syndrome: number, vendor: number, meaning: string, hardware?: number];

const USUAL = 'It is the usual one for this error, and adds nothing to it.';

const ENTRIES: readonly Entry[] = [
  // Linux netdev list, on AF_XDP buffers with no linear part.
  [
    Syndrome.localLength,
    0x68,
    'It has been seen on Ethernet sends whose WQE lacks the inline packet headers that the adapter needs.',
  ],
  // NCCL issues 214 and 928, UCX issue 3564, and linux-rdma logs that have DMAR faults beside it.
  [
    Syndrome.localProtection,
    0x51,
    'Reports of it trace to PCIe rather than to the key: ACS or an IOMMU blocked the transfer, most often to GPU memory. Look for DMAR faults in the kernel log and for ACSCtl in lspci -vvv; NCCL_NET_GDR_LEVEL=0 tells whether GPUDirect is to blame.',
  ],
  // This and the next two: decoded by the vendor's engineers on the linux-rdma list in 2017.
  [
    Syndrome.localProtection,
    0x52,
    'With hardware syndrome 0x93 it means that the memory key was free: invalidated or deregistered before the adapter had finished with it.',
    0x93,
  ],
  [
    Syndrome.localProtection,
    0x52,
    'In the one case that the vendor has explained, the memory key had already been invalidated.',
  ],
  [
    Syndrome.memoryWindowBind,
    0x78,
    'With hardware syndrome 0x0f it means that a UMR request had more translation entries than its memory key has room for.',
    0x0f,
  ],
  // Linux's fixes to mlx5_ib's key cache and to its on-demand paging.
  [
    Syndrome.memoryWindowBind,
    0x78,
    'It has been seen on UMR requests for a memory key that was too small or already freed.',
  ],
  // NCCL issues 1353 and 1405, Open MPI issue 95, and public NCCL logs.
  [Syndrome.flushed, 0xf4, 'It is common on flushes; what sets it apart is not published.'],
  [Syndrome.flushed, 0xf9, USUAL],
  // Charm++ issue 2532.
  [Syndrome.remoteInvalidRequest, 0x8a, USUAL],
  // Open MPI issue 4529, UCX issue 1569.
  [Syndrome.remoteAccess, 0x88, USUAL],
  // UCX issue 5472.
  [Syndrome.remoteOperation, 0x89, USUAL],
  // NCCL issue 214 quotes the vendor.
  [Syndrome.transportRetriesExceeded, 0x81, 'It means that the last retry timed out.'],
  // Open MPI's mailing lists.
  [Syndrome.rnrRetriesExceeded, 0x87, USUAL],
  // MLX5_CQE_VENDOR_SYNDROME_ODP_PFAULT in mlx5dv.h.
  [
    Syndrome.remoteAborted,
    0x93,
    'It means a page fault in a receive buffer with on-demand paging. libmlx5 and UCX recover by themselves.',
  ],
  // UCT_IB_MLX5_CQE_VENDOR_SYND_PSN in UCX.
  [
    Syndrome.remoteAborted,
    0x99,
    'UCX knows it as a PSN error, and simply uses the receive buffer again.',
  ],
];

/**
 * What public sources say of a Mellanox or NVIDIA adapter's vendor syndrome (`vendor_err` in a work
 * completion), as sentences that call it "it". For most values they say nothing.
 * A decoded error CQE will do for `codes`.
 */
export function describeVendorSyndrome(codes: CompletionCodes): string | undefined {
  const isCqe = typeof codes === 'object' && codes && 'qpn' in codes && 'vendorSyndrome' in codes;
  if (!isCqe) checkKeys('describeVendorSyndrome', codes, CODE_KEYS);
  return ENTRIES.find(
    ([syndrome, vendor, , hardware]) =>
      syndrome === codes.syndrome &&
      vendor === codes.vendorSyndrome &&
      (hardware === undefined || hardware === codes.hardwareSyndrome),
  )?.[2];
}
