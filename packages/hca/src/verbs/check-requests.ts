// What a driver refuses to post. Whatever it can put in a WQE is the adapter's to judge.
import type { Segment } from '../memory/region.js';
import { MAX_MESSAGE_SIZE, SendWork } from '../work.js';
import {
  check64,
  checkChoice,
  checkRange,
  invalid,
  MAX_24_BITS,
  MAX_32_BITS,
  VerbsError,
} from './errors.js';
import { checkAccess } from './memory-region.js';
import type { QueuePair } from './queue-pair.js';
import type { BindRequest, ReceiveRequest, SendRequest, TransferRequest } from './requests.js';

const OPERATIONS: readonly SendRequest['operation'][] = [
  'send',
  'write',
  'read',
  'compareSwap',
  'fetchAdd',
  'bindWindow',
  'localInvalidate',
];
const MAX_MSS = 0x3fff;

const check32 = (name: string, value: number): number => checkRange(name, value, 0, MAX_32_BITS);

function checkSegment(segment: Segment): Segment {
  if (typeof segment?.address !== 'bigint')
    invalid('a segment needs an address, a length and a key: register the memory first');
  check64("a segment's address", segment.address);
  check32("a segment's key", segment.key);
  checkRange("a segment's length", segment.length, 0, MAX_MESSAGE_SIZE);
  return segment;
}

/** Leaves out the empty ones, since in a WQE a length of 0 would mean 2 GiB. */
export function segmentsOf(local: ReceiveRequest['local'], most: number): Segment[] {
  const given: readonly Segment[] = Array.isArray(local) ? local : local ? [local] : [];
  if (given.length > most) invalid(`${given.length} segments are more than maxSegments, ${most}`);
  return given.filter((segment) => checkSegment(segment).length > 0);
}

export function workOf(request: SendRequest, qp: QueuePair): SendWork {
  const work = new SendWork();
  const operation = checkChoice('operation', request.operation, OPERATIONS);
  work.operation = operation;
  work.signaled = request.signaled ?? true;
  work.fence = request.fence ?? false;
  if (qp.type === 'ud') addDestination(work, (request as TransferRequest).to);

  if (request.operation === 'bindWindow') addBinding(work, request, qp);
  else if (request.operation === 'localInvalidate') addInvalidation(work, request.key, qp);
  else {
    work.pieces = segmentsOf(request.local, qp.capacity.maxSegments);
    if (operation !== 'send') {
      const { address, key } =
        request.remote ?? invalid(`a ${operation} needs a remote address and key`);
      work.remoteAddress = check64('remote.address', address);
      work.remoteKey = check32('remote.key', key);
    }
    if (request.operation === 'fetchAdd') work.swapOrAdd = check64('add', request.add);
    else if (request.operation === 'compareSwap') {
      work.swapOrAdd = check64('swap', request.swap);
      work.compare = check64('compare', request.compare);
    } else addTransfer(work, request, qp);
  }
  return work;
}

function addTransfer(work: SendWork, request: TransferRequest, qp: QueuePair): void {
  const { operation, inline, immediate, invalidate, offloads } = request;
  work.solicited = request.solicited ?? false;
  if (operation === 'read' && (inline || immediate !== undefined))
    invalid('a read has no inline or immediate data');
  if (immediate !== undefined) work.immediate = check32('immediate', immediate);
  if (invalidate !== undefined) {
    if (operation !== 'send' || immediate !== undefined)
      invalid('only a send with no immediate data can invalidate');
    addInvalidation(work, invalidate, qp);
  }
  if (offloads) {
    if (qp.type !== 'rawPacket' || operation !== 'send')
      invalid('only a send on a rawPacket queue pair has offloads');
    checkRange('mss', offloads.mss ?? 0, 0, MAX_MSS);
    work.offloads = offloads;
  }
  if (!inline) return;
  const { maxInlineData } = qp.capacity;
  if (!(inline instanceof Uint8Array)) invalid('inline data must be a Uint8Array');
  if (request.local && qp.type !== 'rawPacket') invalid('a request has either inline or local');
  if (inline.length > maxInlineData)
    invalid(`${inline.length} bytes of inline data are more than maxInlineData, ${maxInlineData}`);
  work.pieces.unshift(inline);
}

function addDestination(work: SendWork, to: TransferRequest['to']): void {
  if (!to?.handle) invalid('a datagram needs `to`, with an address handle, a qpn and a qKey');
  const { path, port, domain, lifetime } = to.handle;
  lifetime.check();
  // Drivers keep the low 24 bits of whatever they are given.
  const qpn = check32('to.qpn', to.qpn) & MAX_24_BITS;
  work.destination = { path, port, domain: domain.number, qpn, qKey: check32('to.qKey', to.qKey) };
}

function addInvalidation(work: SendWork, key: number, { domain }: QueuePair): void {
  const { formats, family } = domain.adapter;
  if (!formats.invalidation) throw new VerbsError('EOPNOTSUPP', `${family} cannot invalidate keys`);
  work.invalidate = check32('the key to invalidate', key);
}

function addBinding(work: SendWork, request: BindRequest, qp: QueuePair): void {
  const { window, zeroBased = false } = request;
  if (!window?.lifetime) invalid('bindWindow needs a window');
  window.lifetime.check();
  if (window.domain.adapter !== qp.domain.adapter) invalid("the window is another adapter's");
  if (zeroBased && window.type === 1) invalid('a type 1 window cannot be zero-based');
  const lowByte = check32('key', request.key ?? (window.key + 1) >>> 0) & 0xff;
  work.binding = {
    key: (window.key >>> 8) * 256 + lowByte,
    type: window.type,
    target: checkSegment(request.target),
    access: checkAccess(request.access),
    zeroBased,
  };
}
