import { message, u32 } from './message.js';

/** The tail is JSON. Responses come as they are ready, each with the `id` of its request. */
export const ControlRequest = message('controlRequest', { id: u32 });

/** The tail is JSON. */
export const ControlResponse = message('controlResponse', { id: u32 });
