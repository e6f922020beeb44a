// The floor: a process that passes WebSocket messages on in both directions, and looks at none.
// Given a module and the name of a store in it, it first makes each of the planner's durable, as a gate must.
import { WebSocket, WebSocketServer } from 'ws';

const [url, module, store] = process.argv.slice(2);
const keep = module && (await (await import(module))[store]('.'));
const options = { perMessageDeflate: false, skipUTF8Validation: true };
const server = new WebSocketServer({ ...options, host: '127.0.0.1', port: 0 }, () =>
  console.log(JSON.stringify({ rosbridge: `ws://127.0.0.1:${server.address().port}` })),
);
let kept = 0;
server.on('connection', (planner) => {
  planner.pause();
  const robot = new WebSocket(url, options).on('open', () => planner.resume());
  const pass = (data) => robot.send(data, { binary: false });
  planner.on('message', keep ? (data) => keep([`${data}`], ++kept).then(() => pass(data)) : pass);
  robot.on('message', (data) => planner.send(data, { binary: false }));
});
