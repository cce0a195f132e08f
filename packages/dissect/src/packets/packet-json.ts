import { addLayers, type JsonObject } from '../json.js';
import { crcsOf, type Dissection } from './dissect.js';
import { explainPacket } from './explain.js';

/** Adds a key for each layer and CRC of a packet to `json`, and returns that. */
export function packetJson(dissection: Dissection, json: JsonObject = {}): JsonObject {
  const { bytes, layers, packet, mad, problem } = dissection;
  addLayers(json, layers, bytes);
  if (mad && json.mad) {
    const { className: mgmtClassName, methodName, attributeName: attributeIdName, status } = mad;
    Object.assign(
      json.mad,
      { mgmtClassName, methodName, attributeIdName },
      status && { statusText: status },
    );
  }
  if (packet.payload) json.payloadLength = packet.payload.length;
  for (const [name, { value, valid }] of crcsOf(packet)) json[name] = { value, valid };
  if (problem) json.problem = { ...problem };
  const explanation = explainPacket(dissection);
  if (explanation) json.explanation = explanation;
  return json;
}
