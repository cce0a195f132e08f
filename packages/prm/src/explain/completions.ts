import { CompletionSyndrome } from '../syndromes.js';

/** Why a work request failed, and what to do about it. */
export interface CompletionDescription {
  /** The `ibv_wc_status` that a program sees. */
  readonly status: number;
  /** Its name in `verbs.h`, such as `IBV_WC_RETRY_EXC_ERR`. */
  readonly statusName: string;
  /** What the adapter writes in the CQE. A status that only drivers produce has none. */
  readonly syndrome?: number;
  /** A few words, such as `transport retries exceeded`. */
  readonly title: string;
  /** What usually lies behind it. */
  readonly cause: string;
  /** What to check or do first. */
  readonly nextStep: string;
}

const NO_RELIABLE_DATAGRAMS =
  'Hardly any adapter has reliable datagrams, so first check that the number was read in the right base.';

const DESCRIPTIONS: readonly CompletionDescription[] = [
  {
    status: 1,
    statusName: 'IBV_WC_LOC_LEN_ERR',
    syndrome: CompletionSyndrome.localLength,
    title: 'local length error',
    cause:
      'A message was longer than the receive buffer posted for it, or a send was longer than the port or the MTU allows.',
    nextStep:
      "Compare the sender's length with the receiver's buffers. A UD receive needs 40 more bytes, for the GRH.",
  },
  {
    status: 2,
    statusName: 'IBV_WC_LOC_QP_OP_ERR',
    syndrome: CompletionSyndrome.localQpOperation,
    title: 'local QP operation error',
    cause:
      'The adapter found the WQE malformed or wrong for this queue pair: an opcode that the transport lacks, too many segments, an address handle of another protection domain, or a ring that was overwritten.',
    nextStep:
      'Check the request against the type and limits of the queue pair, and look for threads that post to it without a lock.',
  },
  {
    status: 3,
    statusName: 'IBV_WC_LOC_EEC_OP_ERR',
    syndrome: CompletionSyndrome.localEeContextOperation,
    title: 'local EE context operation error',
    cause: 'A reliable datagram request did not agree with its end-to-end context.',
    nextStep: NO_RELIABLE_DATAGRAMS,
  },
  {
    status: 4,
    statusName: 'IBV_WC_LOC_PROT_ERR',
    syndrome: CompletionSyndrome.localProtection,
    title: 'local protection error',
    cause:
      'The adapter could not use a local buffer: its lkey is wrong or was deregistered, it reaches outside its memory region, or the region lacks local write access or is in another protection domain.',
    nextStep:
      "Compare the request's address, length and lkey with the registration, and keep the region until the request completes.",
  },
  {
    status: 5,
    statusName: 'IBV_WC_WR_FLUSH_ERR',
    syndrome: CompletionSyndrome.flushed,
    title: 'work request flushed',
    cause:
      'The queue pair was already in the error state, so this request was handed back undone. That follows an earlier error, and is normal when a connection closes.',
    nextStep:
      "Find the first error that is not a flush, here or in the peer's log. If there is none, look for an asynchronous event or a disconnect.",
  },
  {
    status: 6,
    statusName: 'IBV_WC_MW_BIND_ERR',
    syndrome: CompletionSyndrome.memoryWindowBind,
    title: 'memory window bind error',
    cause:
      'A request to bind a window, or to register or invalidate a key (UMR on mlx5), was refused: the key was in the wrong state, had too few rights, or had no room for the page list.',
    nextStep:
      "Check the key's state, rights and size. If a kernel driver posted the request, look for a fix in a newer kernel.",
  },
  {
    status: 7,
    statusName: 'IBV_WC_BAD_RESP_ERR',
    syndrome: CompletionSyndrome.badResponse,
    title: 'bad response',
    cause:
      'The response had an opcode that does not answer the request, as when two connections use one queue pair number.',
    nextStep: "Check that each end has the other's present QP number and PSN, and the same MTU.",
  },
  {
    status: 8,
    statusName: 'IBV_WC_LOC_ACCESS_ERR',
    syndrome: CompletionSyndrome.localAccess,
    title: 'local access error',
    cause: 'An incoming RDMA write with immediate data named memory that its rkey does not allow.',
    nextStep: "Compare the peer's address, length and rkey with the region registered here.",
  },
  {
    status: 9,
    statusName: 'IBV_WC_REM_INV_REQ_ERR',
    syndrome: CompletionSyndrome.remoteInvalidRequest,
    title: 'remote invalid request',
    cause:
      'The peer refused the request: a send longer than its receive buffer, an operation that its queue pair does not allow, a misaligned atomic, path MTUs that differ, or too many reads in flight.',
    nextStep:
      "Look for a local length error in the peer's log, then check its qp_access_flags, path_mtu and max_dest_rd_atomic.",
  },
  {
    status: 10,
    statusName: 'IBV_WC_REM_ACCESS_ERR',
    syndrome: CompletionSyndrome.remoteAccess,
    title: 'remote access error',
    cause:
      'The peer refused a read, write or atomic: the rkey is wrong or was deregistered, the range reaches outside its memory region, or the region lacks that remote right.',
    nextStep:
      "Compare the request's remote address, length and rkey with the peer's registration, and check that the peer had not freed the buffer or begun to exit.",
  },
  {
    status: 11,
    statusName: 'IBV_WC_REM_OP_ERR',
    syndrome: CompletionSyndrome.remoteOperation,
    title: 'remote operation error',
    cause:
      'The request was valid, but the peer failed to carry it out, often because its receive had a bad lkey or its adapter could not reach the memory.',
    nextStep: "Read the peer's log: its own completion or asynchronous event has the reason.",
  },
  {
    status: 12,
    statusName: 'IBV_WC_RETRY_EXC_ERR',
    syndrome: CompletionSyndrome.transportRetriesExceeded,
    title: 'transport retries exceeded',
    cause:
      'The peer acknowledged nothing before the retries ran out. On a first message that is usually a wrong LID, GID index, QP number or partition, or no route. Later it is usually a peer that crashed or exited, a link that went down, or heavy loss.',
    nextStep:
      "See whether the peer's process failed first. Then try the same two ports with ib_write_bw and read the error counters along the path; on RoCE check the GID index, MTU and PFC. A longer timeout (NCCL_IB_TIMEOUT, UCX_RC_TIMEOUT) helps only with congestion.",
  },
  {
    status: 13,
    statusName: 'IBV_WC_RNR_RETRY_EXC_ERR',
    syndrome: CompletionSyndrome.rnrRetriesExceeded,
    title: 'RNR retries exceeded',
    cause: 'The peer is alive, but had no receive posted each time that this message arrived.',
    nextStep:
      "Post receives earlier, or more of them. Or raise the peer's min_rnr_timer or this end's rnr_retry, where 7 means for ever.",
  },
  {
    status: 14,
    statusName: 'IBV_WC_LOC_RDD_VIOL_ERR',
    syndrome: CompletionSyndrome.localRddViolation,
    title: 'local RDD violation',
    cause: 'The queue pair and the end-to-end context are in different reliable datagram domains.',
    nextStep: NO_RELIABLE_DATAGRAMS,
  },
  {
    status: 15,
    statusName: 'IBV_WC_REM_INV_RD_REQ_ERR',
    syndrome: CompletionSyndrome.remoteInvalidRdRequest,
    title: 'remote invalid RD request',
    cause: 'The peer refused a reliable datagram for its Q_Key or its domain.',
    nextStep: NO_RELIABLE_DATAGRAMS,
  },
  {
    status: 16,
    statusName: 'IBV_WC_REM_ABORT_ERR',
    syndrome: CompletionSyndrome.remoteAborted,
    title: 'remote aborted',
    cause: 'A message that had begun to fill this receive was abandoned before its end.',
    nextStep: "Post the receive again, and look in the sender's log for the reason.",
  },
  {
    status: 17,
    statusName: 'IBV_WC_INV_EECN_ERR',
    syndrome: CompletionSyndrome.invalidEeContextNumber,
    title: 'invalid EE context number',
    cause: 'A reliable datagram request named an end-to-end context that does not exist.',
    nextStep: NO_RELIABLE_DATAGRAMS,
  },
  {
    status: 18,
    statusName: 'IBV_WC_INV_EEC_STATE_ERR',
    syndrome: CompletionSyndrome.invalidEeContextState,
    title: 'invalid EE context state',
    cause: 'A reliable datagram request named an end-to-end context that was not ready to send.',
    nextStep: NO_RELIABLE_DATAGRAMS,
  },
  {
    status: 19,
    statusName: 'IBV_WC_FATAL_ERR',
    title: 'fatal error',
    cause: 'The device or its driver failed as a whole.',
    nextStep: 'Look in the kernel log for firmware, PCIe or reset messages.',
  },
  {
    status: 20,
    statusName: 'IBV_WC_RESP_TIMEOUT_ERR',
    title: 'response timeout',
    cause: 'A request, most often a management datagram, got no response in time.',
    nextStep: 'Check that the port is active and, with sminfo, that a subnet manager answers.',
  },
  {
    status: 21,
    statusName: 'IBV_WC_GENERAL_ERR',
    title: 'general error',
    cause: 'The adapter reported an error for which the driver has no other status.',
    nextStep: 'Look in the kernel log, and give the vendor syndrome to the vendor.',
  },
  {
    status: 22,
    statusName: 'IBV_WC_TM_ERR',
    title: 'tag matching error',
    cause: "An operation on the adapter's list of tags failed.",
    nextStep: 'A removal fails if a message has just matched the tag: poll for that receive.',
  },
  {
    status: 23,
    statusName: 'IBV_WC_TM_RNDV_INCOMPLETE',
    title: 'tag matching rendezvous incomplete',
    cause: 'The adapter matched a tag but did not fetch the data, as when the buffer is too short.',
    nextStep: 'Finish the rendezvous in software, from the headers that are in the buffer.',
  },
];

/** Explains the `syndrome` of an error CQE of any adapter family, if it is a known one. */
export function describeCompletionSyndrome(syndrome: number): CompletionDescription | undefined {
  return DESCRIPTIONS.find((description) => description.syndrome === syndrome);
}

/** Explains an `ibv_wc_status`, given as its number or its name. Success has no description. */
export function describeCompletionStatus(
  status: number | string,
): CompletionDescription | undefined {
  return DESCRIPTIONS.find((known) => known.status === status || known.statusName === status);
}
