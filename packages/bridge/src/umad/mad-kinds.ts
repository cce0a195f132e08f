// How Linux's MAD layer tells MADs apart.
import {
  MadHeader,
  Method,
  MgmtClass,
  RESPONSE_BIT,
  RmppFlag,
  RmppHeader,
  rmppDataOffset,
} from '@ibkit/mad';

export function isSmpClass(mgmtClass: number): boolean {
  return mgmtClass === MgmtClass.directedSmp || mgmtClass === MgmtClass.lidRoutedSmp;
}

export function isResponse(mad: Uint8Array): boolean {
  const method = MadHeader.get.method(mad);
  return (method & RESPONSE_BIT) !== 0 || method === Method.trapRepress;
}

export function usesRmpp(message: Uint8Array): boolean {
  const headers = rmppDataOffset(MadHeader.get.mgmtClass(message));
  if (!headers || message.length < headers) return false;
  return (RmppHeader.get.flags(message, MadHeader.size) & RmppFlag.active) !== 0;
}
