// The floor: a process that passes WebSocket messages on in both directions, and looks at none.
import { WebSocket, WebSocketServer } from 'ws';

const options = { perMessageDeflate: false, skipUTF8Validation: true };
const server = new WebSocketServer({ ...options, host: '127.0.0.1', port: 0 }, () =>
  console.log(JSON.stringify({ rosbridge: `ws://127.0.0.1:${server.address().port}` })),
);
server.on('connection', (planner) => {
  planner.pause();
  const robot = new WebSocket(process.argv[2], options).on('open', () => planner.resume());
  planner.on('message', (data) => robot.send(data, { binary: false }));
  robot.on('message', (data) => planner.send(data, { binary: false }));
});
