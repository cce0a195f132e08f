import { Numbers } from '../properties/property.js';

/** The properties of a generator. */
export interface GeneratorProperties {
  /** How often a packet with `IGP_Repeat` 1 is sent; 0 is for ever. */
  IG_RepeatCounter1: number;
  /** The same for `IGP_Repeat` 2. */
  IG_RepeatCounter2: number;
  /** The same for `IGP_Repeat` 3. */
  IG_RepeatCounter3: number;
  /** How often the whole transmit memory is sent; 0 is for ever. */
  IG_RepeatSequence: number;
  /** The first automatic PSN to each QP. Setting it starts them all again. */
  IG_StartPSN: number;
  /** The ten bits sent for `InvalidCodeGroup`. A delimiter's code acts as that; any other is invalid. */
  IG_InvalidCodeGroup: number;
  /** `RXMODE_DATASINK` overwrites the oldest packets, with a warning; `RXMODE_PACKETCONTROL` runs out of credit. */
  IG_ReceiveMode: number;
  /** The size of the receive memory, in blocks of 64 bytes. */
  IG_ReceiveMemoryBlocks: number;
  /** Symbol times without a flow control packet on a lane that count as a timeout. */
  IG_LinkPacketTimeout: number;
  /** 0 keeps packets that are damaged, or meant for another LID or GID. */
  BADPacketDiscard: number;
}

/** A port repeats each lane's flow control packet at least this often, in symbol times (IBA 7.9.4). */
export const FLOW_CONTROL_PERIOD = 65_536;

const MOST = 2 ** 32 - 1;
const TWO_MEBIBYTES = 32_768;
const LONGEST_PACKET = 128;

export const SETTINGS = new Numbers<GeneratorProperties>({
  IG_RepeatCounter1: [0, MOST, 1],
  IG_RepeatCounter2: [0, MOST, 1],
  IG_RepeatCounter3: [0, MOST, 1],
  IG_RepeatSequence: [0, MOST, 1],
  IG_StartPSN: [0, 0xffffff, 0],
  IG_InvalidCodeGroup: [0, 0x3ff, 0],
  IG_ReceiveMode: [0, 1, 0, 'ReceiveMode'],
  IG_ReceiveMemoryBlocks: [LONGEST_PACKET, TWO_MEBIBYTES, TWO_MEBIBYTES],
  IG_LinkPacketTimeout: [1024, MOST, 2 * FLOW_CONTROL_PERIOD],
  BADPacketDiscard: [0, 1, 1],
});
