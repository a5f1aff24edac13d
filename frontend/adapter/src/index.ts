export type { PermissionRequest, RunEvent } from "../../src/api/types";
export type { Ending } from "../../src/thread/convert";
export { fold, type Message, type Spend, type ToolPart } from "../../src/thread/fold";
export type { Card, CardOf } from "./convert";
export { usePaddockRuntime } from "./runtime";
export { createThread, type Thread, type ThreadState } from "./thread";
export { createTransport, PaddockError, type Input, type Transport, type TransportOptions } from "./transport";
