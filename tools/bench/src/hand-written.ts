// The peer of the codec: what someone would write by hand, with the same bounds check.

export function decodeLrh(b: Uint8Array, o: number): object {
  if (o + 8 > b.length) throw new RangeError('short LRH');
  return {
    vl: b[o]! >> 4,
    linkVersion: b[o]! & 15,
    sl: b[o + 1]! >> 4,
    lnh: b[o + 1]! & 3,
    dlid: (b[o + 2]! << 8) | b[o + 3]!,
    packetLength: ((b[o + 4]! & 7) << 8) | b[o + 5]!,
    slid: (b[o + 6]! << 8) | b[o + 7]!,
  };
}

export function decodeBth(b: Uint8Array, o: number): object {
  if (o + 12 > b.length) throw new RangeError('short BTH');
  return {
    opcode: b[o]!,
    solicited: (b[o + 1]! & 0x80) !== 0,
    migReq: (b[o + 1]! & 0x40) !== 0,
    padCount: (b[o + 1]! >> 4) & 3,
    transportVersion: b[o + 1]! & 15,
    pKey: (b[o + 2]! << 8) | b[o + 3]!,
    fecn: (b[o + 4]! & 0x80) !== 0,
    becn: (b[o + 4]! & 0x40) !== 0,
    destQp: (b[o + 5]! << 16) | (b[o + 6]! << 8) | b[o + 7]!,
    ackRequest: (b[o + 8]! & 0x80) !== 0,
    psn: (b[o + 9]! << 16) | (b[o + 10]! << 8) | b[o + 11]!,
  };
}
