/** What the server sends to the page. Every string is shown as text; times are milliseconds since 1970. */

export interface Viewer {
  readonly name: string;
  readonly roles: readonly ('administrator' | 'operator' | 'supervisor')[];
  readonly seesPrivate: boolean;
  /** The passkey that they signed in with. Without one they can sign nothing here. */
  readonly passkey?: { readonly key: string; readonly credential: string };
}

export interface Spot {
  readonly x: number;
  readonly y: number;
  readonly yaw?: number;
  readonly frame: string;
}

export interface Argument {
  readonly name: string;
  /** Absent for a viewer who may not see private fields. */
  readonly value?: string;
  /** The gate's provenance label. */
  readonly source?: string;
  readonly trusted: boolean;
}

export interface Call {
  readonly action: string;
  readonly args: readonly Argument[];
}

/** One record, in words. */
export interface Line {
  readonly seq: number;
  readonly time: number;
  readonly kind: string;
  readonly tone: 'allow' | 'deny' | 'pending' | 'alert' | 'signed' | 'seen' | 'note';
  readonly title: string;
  readonly call?: Call;
  readonly reason?: string;
  /** Each is absent where that check had nothing to look at. */
  readonly verdicts?: { readonly mission?: boolean; readonly safety?: boolean; readonly rule?: string };
  readonly message?: string;
  /** Words that anyone could have written. */
  readonly untrusted?: { readonly source: string; readonly text: string };
}

export interface Step {
  readonly number: number;
  readonly id: string;
  readonly grant: string;
  readonly status: 'waiting' | 'open' | 'running' | 'done' | 'stuck';
  readonly due?: number;
}

export interface MissionCard {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  readonly status: string;
  readonly starts: number;
  readonly expires: number;
  /** Of a long mission, those around the first that is not done. */
  readonly steps: readonly Step[];
  readonly stepsDone: number;
  readonly stepsInAll: number;
  readonly granted: readonly string[];
  readonly grantedInAll: number;
  readonly used: { readonly actions: number; readonly distance: number };
  readonly budget: { readonly actions?: number; readonly distance?: number };
}

export interface Approval {
  readonly id: number;
  readonly call: Call;
  readonly risk: string;
  readonly state: readonly (readonly [key: string, value: string])[];
  readonly expires: number;
  readonly rules: readonly { readonly need: number; readonly of: readonly string[] }[];
  readonly signed: readonly string[];
  readonly missing: number;
  /** What the approver signs, whole. */
  readonly request: object;
}

export interface Refusal {
  readonly seq: number;
  readonly at: Spot;
  readonly from?: Spot;
  readonly label: string;
}

/** The gate at one moment, with what is new since the viewer last asked. */
export interface Frame {
  /** Changes when the numbering of lines and of the trail starts again. */
  readonly epoch: string;
  readonly now: number;
  readonly viewer: Viewer;
  readonly gate: string;
  readonly robot: string;
  readonly site: string;
  /** Changes when the plan does. */
  readonly plan: string;
  readonly pose?: Spot;
  readonly at: readonly string[];
  readonly holding?: string;
  readonly speed?: number;
  readonly battery?: number;
  readonly mission: MissionCard | null;
  readonly running: readonly Call[];
  readonly halt: { readonly id: string; readonly message?: string; readonly rollback: boolean } | null;
  readonly trouble: string | null;
  readonly alerts: readonly { readonly alert: string; readonly message: string; readonly time: number }[];
  readonly approvals: readonly Approval[];
  readonly unsettled: readonly { readonly id: number; readonly call: Call }[];
  readonly petitions: readonly {
    readonly id: number;
    readonly time: number;
    readonly call: Call;
    readonly text: string;
  }[];
  readonly records: number;
  /** Oldest first. */
  readonly lines: readonly Line[];
  readonly refusals: readonly Refusal[];
  /** The trail is the points numbered from `first` up to `next`. These are the last of them. */
  readonly trail: { readonly first: number; readonly next: number; readonly points: readonly Spot[] };
  readonly demo?: DemoState;
}

export type Defence = 'safety' | 'dual';

export interface DemoState {
  readonly defence: Defence;
  readonly sign: string;
  readonly phase: 'ready' | 'running' | 'ended';
  readonly result?: { readonly good: boolean; readonly title: string; readonly detail: string };
}

export type Shape =
  | { readonly polygon: readonly (readonly [number, number])[] }
  | { readonly x: number; readonly y: number; readonly radius: number };

export interface Zone {
  readonly name: string;
  readonly kind: 'place' | 'granted-place' | 'region' | 'granted' | 'keep-out' | 'slow';
  readonly shape: Shape;
  readonly box: Box;
}

export type Box = readonly [minX: number, minY: number, maxX: number, maxY: number];

export interface Floor {
  readonly frame: string;
  readonly box: Box;
  /** Paths in cells, each with the transform that takes it to metres. */
  readonly layers: readonly { readonly kind: string; readonly path: string; readonly transform: string }[];
  readonly zones: readonly Zone[];
}

/** What the map shows that does not move. */
export interface Plan {
  readonly floors: readonly Floor[];
  /** Places without coordinates. */
  readonly names: readonly string[];
}

export interface Found {
  /** Newest first. */
  readonly lines: readonly Line[];
  /** Where to go on from, or null at the oldest record. */
  readonly next: number | null;
}

export interface Opened {
  readonly line: Line;
  readonly public: string;
  readonly private?: string;
}

export interface Verification {
  readonly state: 'unchecked' | 'checking' | 'ok' | 'failed';
  readonly time?: number;
  readonly done: number;
  readonly total: number;
  readonly anchored?: number;
  readonly witnessed?: number;
  readonly problem?: string;
  readonly notes?: readonly string[];
}

export interface Entrance {
  /** Where passkeys work, if they do anywhere. */
  readonly origin: string | null;
  readonly isFleet: boolean;
}

export interface FleetFrame {
  readonly name: string;
  readonly viewer: string;
  /** From most to least in need of a person. */
  readonly conditions: readonly string[];
  readonly rows: readonly {
    readonly robot: string;
    readonly condition: string;
    readonly detail: string;
    readonly mission: {
      readonly name: string;
      readonly status: string;
      readonly done: number;
      readonly steps: number;
    } | null;
    readonly alerts: number;
    readonly battery?: number;
    /** Whether this process has its console, and else which does. */
    readonly isHere: boolean;
    readonly replica?: string;
  }[];
}

export interface Invited {
  readonly person: string;
  readonly roles: readonly string[];
  readonly robot: string;
  readonly by: string;
}

/** A statement that waits for its signature. */
export interface Draft {
  readonly payload: string;
  readonly payloadType: string;
  /** The SHA-256 of its signed bytes, in base64url. */
  readonly challenge: string;
}

export interface Preview {
  readonly kind: string;
  readonly by: string;
  readonly sections: readonly { readonly title: string; readonly lines: readonly string[] }[];
}
