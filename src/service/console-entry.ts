import { createRequire } from 'node:module';
import type { FleetView } from './fleet/view.ts';
import type { Host } from './host.ts';

export interface ConsoleOptions {
  /** What browsers see, such as `http://localhost:7410`. Passkeys are made for it, and work nowhere else. */
  readonly origin: string;
}

export interface OpenConsole {
  /** Answers `/`, `/assets/*` and `/api/*`. */
  fetch(request: Request): Response | Promise<Response>;
  /** A new link that signs one browser in, once, as whoever administers the gate. */
  signInLink(): string;
  close(): void;
}

export interface WebDemo {
  readonly url: string;
  close(): Promise<void>;
}

/** What `src/console/index.ts` provides. */
export interface ConsoleEntry {
  openConsole(host: Host, options: ConsoleOptions): OpenConsole;
  /** Also answers under `/robots/NAME/`, with the console of each robot that this process holds. */
  openFleetConsole(fleet: FleetView, options: ConsoleOptions): OpenConsole;
  /** Serves the ward on loopback. Port 0 takes any free one. */
  serveDemo(options: { readonly port: number }): Promise<WebDemo>;
}

/** The console is a build entry of its own, so that no command or service depends on its code. */
export async function loadConsole(): Promise<ConsoleEntry> {
  return createRequire(import.meta.url)('#console');
}
