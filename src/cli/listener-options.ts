import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { ListenOptions } from '../frontends/http/listener.ts';
import { InputError } from '../world/input-error.ts';
import { consoleOriginOption } from './console-origin.ts';
import { portNumber } from './option-values.ts';

/** Milliseconds. */
const LAST_LINES = 2000;

export interface ListenerOptions {
  readonly host: string;
  readonly port: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly allowHost?: string[];
  readonly console?: boolean;
  readonly consoleOrigin?: string;
  readonly log?: boolean;
}

export function addListenerOptions(command: Command): Command {
  return command
    .option('--port <number>', 'the port; 0 picks a free one', portNumber, 7410)
    .option('--host <address>', 'where to listen; anywhere but loopback needs TLS', '127.0.0.1')
    .option('--tls-cert <file>', 'a certificate chain, in PEM')
    .option('--tls-key <file>', 'its private key, in PEM')
    .option('--allow-host <name...>', 'further names that callers use for this server, as behind a proxy')
    .addOption(consoleOriginOption('where browsers find the console, as behind a proxy; passkeys are tied to it'))
    .option('--no-console', 'serve no console')
    .option('--no-log', 'write no log lines to standard error');
}

export function addDispatcherOptions(command: Command): Command {
  return command
    .option('--vda5050 [url]', "also take VDA 5050 orders, at mqtt://HOST/MANUFACTURER (default: the driver's broker)")
    .option('--vda5050-settings <file>', "settings for that broker and its dispatcher (default: the driver's)");
}

export function listeningOf(options: ListenerOptions): Pick<ListenOptions, 'tls' | 'allowHosts'> {
  const { tlsCert, tlsKey, allowHost = [], consoleOrigin } = options;
  const named = consoleOrigin === undefined ? undefined : new URL(consoleOrigin);
  const allowHosts = named ? [...allowHost, named.hostname, named.host] : allowHost;
  if ((tlsCert === undefined) !== (tlsKey === undefined))
    throw new InputError('Give --tls-cert and --tls-key together.');
  const tls =
    tlsCert && tlsKey ? { cert: readFileSync(tlsCert, 'utf8'), key: readFileSync(tlsKey, 'utf8') } : undefined;
  return { tls, allowHosts };
}

/** Log lines that nobody reads must not keep the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), LAST_LINES).unref();
}
