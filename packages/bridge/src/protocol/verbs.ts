// The server knows each object by a `handle`, which is never 0. A `cookie` is the library's pointer
// to it, which comes back in events. Structs of <infiniband/verbs.h> travel as tails.
import { bytes, text } from '@ibkit/codec';
import { each, message, u32, u64 } from './message.js';

/** Answered by `VerbsDevice`. A node with no adapter has refused the session, with ENXIO. */
export const VerbsFind = message('verbsFind', { zero: u32 });

export const VerbsDevice = message('verbsDevice', { name: text(64), guid: u64 });

/**
 * Opens the device. The process shows who it is by holding `proof` at `proofAt`. With `explain`, a
 * refusal has words. Answered by `Done`.
 */
export const VerbsOpen = message('verbsOpen', {
  ...each(u64, 'pidNamespace', 'proof', 'proofAt'),
  ...each(u32, 'thread', 'news', 'asyncEvents', 'explain'),
});

/** Once `Done` answers it, nothing touches the process's memory. */
export const VerbsClose = message('verbsClose', { zero: u32 });

/** Answers a query. The tail is the struct that was asked for. */
export const VerbsStruct = message('verbsStruct', { zero: u32 });

export const VerbsQueryDevice = message('verbsQueryDevice', { zero: u32 });
export const VerbsQueryPort = message('verbsQueryPort', { port: u32 });
export const VerbsQueryGid = message('verbsQueryGid', each(u32, 'port', 'index'));
export const VerbsQueryPkey = message('verbsQueryPkey', each(u32, 'port', 'index'));
export const VerbsQueryQp = message('verbsQueryQp', { qp: u32 });
export const VerbsQuerySrq = message('verbsQuerySrq', { srq: u32 });

/** Answers each call that creates. `number` is a key, a queue pair's number or a queue's depth. */
export const VerbsCreated = message('verbsCreated', each(u32, 'handle', 'number'));

export const VerbsCreatePd = message('verbsCreatePd', { zero: u32 });
export const VerbsCreateMr = message('verbsCreateMr', {
  ...each(u64, 'address', 'length', 'iova'),
  ...each(u32, 'pd', 'access', 'thread'),
});
export const VerbsCreateMw = message('verbsCreateMw', each(u32, 'pd', 'type'));
/** The tail is an `ibv_ah_attr`. */
export const VerbsCreateAh = message('verbsCreateAh', { pd: u32 });
/** `mailbox` is its completion channel, or 0. */
export const VerbsCreateCq = message('verbsCreateCq', {
  cookie: u64,
  ...each(u32, 'depth', 'mailbox'),
});
/** The tail is an `ibv_srq_attr`. */
export const VerbsCreateSrq = message('verbsCreateSrq', { cookie: u64, pd: u32 });
/** The tail is an `ibv_qp_cap`. `sendOps` is its `send_ops_flags`, if it `isExtended`. */
export const VerbsCreateQp = message('verbsCreateQp', {
  ...each(u64, 'cookie', 'sendOps'),
  ...each(u32, 'pd', 'type', 'sendCq', 'recvCq', 'srq', 'signalAll', 'isExtended'),
});

const pages = { ...each(u64, 'start', 'end'), ...each(u32, 'mr', 'sparesShared'), cause: text(16) };

/** The call named `cause` has taken a region's pages in this range. Answered by `Done`. */
export const VerbsLosePages = message('verbsLosePages', pages);
/** Like `VerbsLosePages`, until a `VerbsResumePages` overlaps the range. */
export const VerbsSuspendPages = message('verbsSuspendPages', pages);
export const VerbsResumePages = message('verbsResumePages', pages);

/** Answered by `VerbsDestroyed`. */
export const VerbsDestroy = message('verbsDestroy', { handle: u32 });

/** The object's events that the program took, and has to acknowledge. */
export const VerbsDestroyed = message('verbsDestroyed', each(u32, 'asyncEvents', 'cqEvents'));

// These three are answered by `Done`.

/** The tail is an `ibv_qp_attr`. */
export const VerbsModifyQp = message('verbsModifyQp', each(u32, 'qp', 'mask'));
export const VerbsLimitSrq = message('verbsLimitSrq', each(u32, 'srq', 'limit'));
export const VerbsMulticast = message('verbsMulticast', {
  gid: bytes(16),
  ...each(u32, 'qp', 'lid', 'attach'),
});

/** The tail has a `VerbsSend` for each request. Answered by `VerbsPosted`. */
export const VerbsPostSend = message('verbsPostSend', each(u32, 'qp', 'allOrNone'));

/** `ibv_sge`s or inline data follow it. `immediate` is as the program has it, or a key to invalidate. */
export const VerbsSend = message('verbsSend', {
  ...each(u64, 'id', 'remoteAddress', 'compareAdd', 'swap', 'bindLength'),
  ...each(u32, 'opcode', 'flags', 'segments', 'inlineBytes', 'immediate', 'rkey'),
  ...each(u32, 'ah', 'remoteQpn', 'remoteQkey', 'window', 'bindKey', 'bindAccess'),
});

/** To a queue pair or a shared queue. The tail has a `VerbsRecv` for each request. */
export const VerbsPostRecv = message('verbsPostRecv', { queue: u32 });

/** `ibv_sge`s follow it. */
export const VerbsRecv = message('verbsRecv', { id: u64, segments: u32 });

/** How many requests were posted, and the errno of the next. The tail is for the program to print. */
export const VerbsPosted = message('verbsPosted', each(u32, 'count', 'error'));

/** On the channel `news`: a completion queue that the client last heard was empty no longer is. */
export const VerbsNews = message('verbsNews', { cq: u32 });

/** Both are answered by `VerbsPolled`. */
export const VerbsPoll = message('verbsPoll', each(u32, 'cq', 'most'));
export const VerbsArm = message('verbsArm', each(u32, 'cq', 'solicitedOnly'));

/** The tail has `ibv_wc`s. With `more`, the queue is still not empty, and no news will say so. */
export const VerbsPolled = message('verbsPolled', { more: u32 });

/** A letter in a mailbox. For a port, the cookie is its number. A completion event has no type. */
export const VerbsEvent = message('verbsEvent', { cookie: u64, type: u32 });
