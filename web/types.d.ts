// The types that the JSDoc comments of web/ name.

/** A function that WebAssembly calls. Addresses and booleans are numbers too. */
type Import = (...values: number[]) => number | void;
type SodiumArgument = number | [address: number, size: number, written?: boolean];

interface RelayLink {
  url: string;
  socket: WebSocket | null;
  inbox: ArrayBuffer[];
  triedAt: number;
  /** Since when an answer has been awaited, or 0. */
  waitingSince: number;
  failure: number;
}

/** What the engine calls. */
interface EngineHost {
  context(): CanvasRenderingContext2D;
  controls(): number[];
  onEvent(event: MatchEvent): void;
  onFile(kind: string, bytes: Uint8Array<ArrayBuffer>): void;
}

/** What the page calls. */
interface EngineCalls {
  request(json: string, file: Uint8Array): string;
  update(): void;
  draw(width: number, height: number): void;
}

/** An event of the command line's JSON, with its text. Each kind has only some of the keys. */
interface MatchEvent {
  event: string;
  text: string;
  tick: number;
  hash: string;
  code: string;
  player: number | null;
  failed: boolean;
}

/** `PageMatch::status` or `PageReplay::status`. Each phase has only some of the keys. */
interface Status {
  phase: string;
  tick: number;
  first_tick: number;
  last_tick: number;
  is_host: boolean;
  paused: boolean;
  players: number;
  seats: number;
  peers: number;
  ticket: string;
  stall: string;
  recorded_bytes: number;
  round_trip_ms: number;
  input_delay: number;
  rollbacks: number;
  desyncs: number;
}

// What Emscripten gives to the files of web/imports.
declare const LibraryManager: { library: object };
declare function mergeInto(library: object, functions: object): void;
declare const HEAPU8: Uint8Array<ArrayBuffer>;
declare const HEAPF64: Float64Array;
declare function UTF8ToString(address: number): string;
declare function stackSave(): number;
declare function stackRestore(stack: number): void;
declare const Module: {
  host: EngineHost;
  calls: EngineCalls;
  sodium: { HEAPU8: Uint8Array } & Record<string, any>;
} & Record<`_${string}`, (...values: number[]) => number>;

// Their members whose names begin with $ become variables.
declare const instepColour: (code: number) => string;
declare const instepSodium: { call(name: string, values: SodiumArgument[]): number; hashState: number };
declare const instepSockets: {
  last: number;
  byNumber: Record<number, RelayLink>;
  maxWaitingMessages: number;
  maxUnsentBytes: number;
  retryMilliseconds: number;
  silenceMilliseconds: number;
  revive(link: RelayLink): void;
};

// The build makes these two.
declare module '*/game.js' {
  export default function load(options: object): Promise<{ calls?: EngineCalls }>;
}
declare module '*/libsodium.js' {
  export default function load(options: object): Promise<object>;
}
