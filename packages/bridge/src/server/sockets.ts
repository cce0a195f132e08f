// Node's streams cost more than emulating the packet that they carry. These two functions go round
// them where Node shows a socket's handle, and through them where it does not.
import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';

type WithHandle = Socket & { _handle?: { fd?: number } | null };

const arrivals = Buffer.allocUnsafeSlow(2 ** 18);

/** Takes over a connection that was accepted paused, and gives the socket to use in its place. */
export function readDirectly(accepted: WithHandle, onData: (piece: Buffer) => void): Socket {
  const handle = accepted._handle;
  if (!handle) return accepted.on('data', onData).resume();
  accepted._handle = null;
  accepted.destroy();
  const callback = (length: number): boolean => {
    const piece = Buffer.allocUnsafe(length);
    arrivals.copy(piece, 0, 0, length);
    onData(piece);
    return true;
  };
  return new Socket({ handle, onread: { buffer: arrivals, callback } } as SocketConstructorOpts);
}

/** Writes the first `length` bytes, or queues a copy of them. */
export function writeDirectly(socket: WithHandle, bytes: Buffer, length: number): void {
  const fd = socket._handle?.fd ?? -1;
  let written = 0;
  try {
    if (fd >= 0 && socket.writableLength === 0) written = writeSync(fd, bytes, 0, length);
  } catch {
    // The stream waits for room, or reports the error.
  }
  if (written < length) socket.write(Buffer.copyBytesFrom(bytes, written, length - written));
}
