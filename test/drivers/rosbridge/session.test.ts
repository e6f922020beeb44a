import { expect, onTestFinished, test } from 'vitest';
import { Session } from '../../../src/drivers/rosbridge/session.ts';
import { StateReader } from '../../../src/drivers/rosbridge/state-reader.ts';
import { standardSettings } from '../../../src/protocols/ros/settings.ts';
import { openPort } from '../../../src/service/rosbridge-port.ts';
import { until } from '../../support/until.ts';

const link = (frame_id, child_frame_id, x) => ({
  transforms: [
    {
      header: { frame_id },
      child_frame_id,
      transform: { translation: { x, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } },
    },
  ],
});
const STATICS = [link('base_link', 'laser', 0.1), link('map', 'odom', 2)];

// As rosbridge 2.1.0 does while another client is subscribed to /tf_static.
test('the pose is found although a shared subscription replays only one static publisher', async () => {
  const heard = [];
  const { url, close } = await openPort({ port: 0 }, (socket) =>
    socket.on('message', (data) => {
      const { op, id, topic } = JSON.parse(`${data}`);
      const send = (frame) => socket.send(JSON.stringify(frame));
      const kept = { '/tf': [link('odom', 'base_link', 1)], '/tf_static': STATICS.slice(0, 1), tf_static: STATICS };
      heard.push(`${op} ${topic}`);
      if (op === 'call_service') send({ op: 'service_response', id, result: true, values: { distro: 'kilted' } });
      if (op === 'subscribe') for (const msg of kept[topic] ?? []) send({ op: 'publish', topic, msg });
    }),
  );
  onTestFinished(close);
  const settings = standardSettings();
  const deaf = { state() {}, outcome() {}, observe() {}, halt() {} };
  const session = new Session(url, settings, [], new StateReader(settings, Infinity, deaf, () => {}));
  onTestFinished(() => session.close());
  await until(() => expect(session.reader.locator.pose(performance.now())).toMatchObject({ x: 3, y: 0 }));
  // It lets go, so that the next gate finds the name free.
  await until(() => expect(heard).toContain('unsubscribe tf_static'));
});
