/** Link states, numbered as in PortInfo. */
export const LinkState = {
  LINKSTATE_DOWN: 1,
  LINKSTATE_INIT: 2,
  LINKSTATE_ARM: 3,
  LINKSTATE_ACTIVE: 4,
  LINKSTATE_ACTIVEDEFER: 5,
} as const;

/** Link training states, numbered as in PortInfo. */
export const TrainingState = {
  TRAINSTATE_SLEEP: 1,
  TRAINSTATE_POLL: 2,
  TRAINSTATE_DISABLED: 3,
  TRAINSTATE_CONFIG: 4,
  TRAINSTATE_LINKUP: 5,
} as const;

/** Values of `IGP_InsertError`. */
export const InsertError = {
  EGP: 0,
  EBP: 1,
  SLP: 2,
  SDP: 3,
  InvalidCodeGroup: 4,
  RunningDisparityError: 5,
  RunningDisparityErrorBurst: 6,
} as const;

/** What `GetType` returns. */
export const PacketType = {
  PACKET_IBA: 0,
  PACKET_RAW: 1,
  PACKET_RAWIP: 2,
  PACKET_MAD: 3,
  PACKET_SMP: 4,
} as const;

/** Values of `IG_ReceiveMode`. */
export const ReceiveMode = { RXMODE_DATASINK: 0, RXMODE_PACKETCONTROL: 1 } as const;

/** Where a lane's packets go. */
export const VLResource = { VLRES_DISCARD: 0, VLRES_BUFFER: 1, VLRES_MEMORY: 2 } as const;

/** Bits of what `VLStateRead` returns. */
export const VLState = { VLSTATE_OPERATIONAL: 1, VLSTATE_CREDIT: 2, VLSTATE_GRANTING: 4 } as const;

/** Bits of a pattern term's actions. */
export const Action = {
  ACTION_NONE: 0,
  ACTION_DISCARDNOHIT: 1,
  ACTION_NEGATEPATTERN: 2,
  ACTION_STEPSTROBE: 4,
  ACTION_TRIGGEROUT: 8,
  ACTION_NOTIFY: 16,
} as const;

/** The packets that a pattern term looks at: all, or those of one receive path. */
export const PatternScope = { PATTERN_GENERIC: 0, PATTERN_BUFFER: 1, PATTERN_MEMORY: 2 } as const;

/** Skip ordered sets, by their count of skip symbols. */
export const Skip = { SKIP_1: 1, SKIP_2: 2, SKIP_3: 3, SKIP_4: 4, SKIP_5: 5 } as const;

/** Events, as bits of a mask for `SetNotifyMask` and `WaitFor`. */
export const NotifyEvent = {
  NOTIFY_LINKSTATE: 1,
  NOTIFY_PACKET: 2,
  NOTIFY_BADPACKET: 4,
  NOTIFY_PATTERN: 8,
  NOTIFY_TRANSMITDONE: 16,
  NOTIFY_TRIGGERIN: 32,
  NOTIFY_TRIGGEROUT: 64,
  NOTIFY_LINKPACKETTIMEOUT: 128,
  NOTIFY_ALL: 255,
} as const;

/** What `Notify` returns: whether the callback stays registered. In Tcl, return the name. */
export const IGECBReturn = { CB_CONTINUE: 0, CB_UNREGISTER: -1 } as const;

/** What `HandlePacket` returns: whether the packet is used up, or goes on down the chain. In Tcl, return the name. */
export const HandlerReturn = { HANDLER_DONE: 0, HANDLER_PASS: -1 } as const;

/** The kinds of `IGCError`. */
export const EErrtype = {
  E_OK: 0,
  E_PROPERTY: 1,
  E_RANGE: 2,
  E_TYPE: 3,
  E_DELETED: 4,
  E_NOTCONNECTED: 5,
  E_BUSY: 6,
  E_STATE: 7,
  E_OVERFLOW: 8,
  E_NORESPONSE: 9,
  E_FILE: 10,
} as const;
