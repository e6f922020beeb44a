import { createCipheriv, hash, randomBytes } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Keep } from './keep.ts';

/**
 * The least that any gate on `node:http` must do: read the action, encrypt and chain a record, make it durable in a
 * group, and answer. It checks nothing and keeps no state, and its record is a third of ours.
 */
export function bareRecorder(keep: Keep): RequestListener {
  const cipher = createCipheriv('aes-256-ctr', randomBytes(32), randomBytes(16));
  const arrived: [IncomingMessage, ServerResponse][] = [];
  const answers: (() => void)[] = [];
  const lines: string[] = [];
  let [prev, seq, isWriting] = ['', 0, false];

  function commit(): void {
    if (isWriting || answers.length === 0) return;
    const group = answers.splice(0);
    isWriting = true;
    void keep(lines.splice(0), seq - group.length + 1).then(() => {
      isWriting = false;
      commit();
      for (const answer of group) answer();
    });
  }

  function recordAll(): void {
    for (const [request, response] of arrived.splice(0)) {
      const { action, args } = JSON.parse(`${request.read()}`);
      const record = ++seq;
      const sealed = cipher.update(JSON.stringify({ args }), 'utf8').toString('base64');
      const line = JSON.stringify({ seq: record, prev, time: Date.now(), decision: 'allow', action, sealed });
      prev = hash('sha256', line, 'base64');
      lines.push(line);
      answers.push(() => response.end(JSON.stringify({ decision: 'allow', record })));
    }
    commit();
  }

  // The load generator sends each request in one packet, so its body is there by the end of the turn.
  return (request, response) => {
    if (arrived.push([request, response]) === 1) setImmediate(recordAll);
  };
}
