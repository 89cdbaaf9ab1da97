import { rmSync } from 'node:fs';
import type { TestProject } from 'vitest/node';
import { kafkaServer } from '../../rig/kafka.ts';
import { scratchFolder } from '../../rig/servers.ts';

export default async function setUp(project: TestProject) {
  const folder = scratchFolder();
  // A listener for each of vitest's workers, since a broker tells its clients which port to use.
  const { server, addresses } = await kafkaServer(`${folder}/kafka`, { proxied: 3, secure: project.name === 'kafka' });
  project.provide('kafka', addresses);
  return async () => {
    await server.kill();
    rmSync(folder, { recursive: true });
  };
}
