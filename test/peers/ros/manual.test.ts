import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, vi } from 'vitest';
import { blocksOf } from '../../support/manual.ts';
import { guide } from '../../support/reader.ts';
import { twist } from '../../support/ros.ts';

guide('docs/ros.md', async (reader) => {
  await reader.begin('.');
  reader.install(`${process.env.AUTHGUARD_ROS_CLIENTS ?? '.cache/ros-clients'}/bin`);
  const printed = await reader.follow('Quick start');
  const configuration = JSON.parse(blocksOf('docs/ros.md', 'json')[0]);
  expect(printed).toContain(JSON.stringify(configuration));
  expect(printed).toContain('authguard mcp --gate quickstart/gate');
  expect(printed).toMatch(/ok +stop.*is active, at version 2/s);

  const [command, ...args] = configuration.mcpServers.ros.args;
  const env = { ...reader.env, FASTMCP_CHECK_FOR_UPDATES: 'off' };
  const client = new Client({ name: 'reader', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env, cwd: reader.folder, stderr: 'ignore' }), {
    timeout: 200_000,
  });
  const use = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
  await use('connect_to_robot', { ip: '127.0.0.1', port: Number(reader.adapt('9090')) });
  const dash = { topic: '/cmd_vel', msg_type: 'geometry_msgs/msg/Twist', msg: twist(0.5) };
  // ros-mcp waits a second for the refusal, which a busy machine can miss.
  await vi.waitFor(async () => expect(await use('publish_once', dash)).toMatch(/limits speed to 0.15/), 60_000);

  await reader.begin('ros');
  expect(await reader.follow()).toMatch(/is active.*rosbridge +ws:/s);
});

guide('docs/ros-deployment.md', async (reader) => {
  await reader.begin('ros');
  await reader.recall('docs/ros.md', 'A mission with steps');
  expect(await reader.follow()).toMatch(/ok +exposure.*ok +stop/s);
});
