import { connect } from 'node:net';
import type { Layout } from '@ibkit/codec';
import { BridgeError } from '../errors.js';
import { ControlRequest, ControlResponse } from '../protocol/control.js';
import { encodeFrame, FrameReader } from '../protocol/frames.js';
import { Hello, MAGIC, MAX_FRAME_BYTES, Refused } from '../protocol/message.js';

/**
 * Puts a request to the `control` function of the bridge that listens on a socket, and gives its
 * response. Throws a `BridgeError`, with the message of any error that the function threw.
 */
export async function sendControl(socketPath: string, request: unknown): Promise<unknown> {
  const json = Buffer.from(JSON.stringify(request));
  const socket = connect({ path: socketPath });
  const hello = { magic: MAGIC, pid: process.pid, service: 'control', program: 'ibkit' };
  socket.write(encodeFrame(Hello, hello));
  socket.write(encodeFrame(ControlRequest, {}, json));

  let answer: { layout: Layout; text: string } | undefined;
  const reader = new FrameReader(MAX_FRAME_BYTES, (layout, _bytes, _at, tail) => {
    if (layout !== (ControlResponse as Layout) && layout !== (Refused as Layout)) return;
    answer ??= { layout, text: tail.toString() };
  });
  try {
    for await (const piece of socket) {
      reader.push(piece);
      if (answer) break;
    }
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === 'ECONNRESET' || code === 'EPIPE') throw hungUp(socketPath);
    throw new BridgeError(`no emulator answers at ${socketPath} (${code ?? message})`, { cause });
  }
  if (!answer) throw hungUp(socketPath);
  if (answer.layout === (Refused as Layout)) throw new BridgeError(answer.text);
  return JSON.parse(answer.text);
}

function hungUp(socketPath: string): BridgeError {
  const causes = 'it has stopped, or has run out of file descriptors';
  return new BridgeError(`the emulator at ${socketPath} closed the connection: ${causes}`);
}
