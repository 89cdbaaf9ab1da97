import type { Gate } from './connect.ts';

/** False if this challenge's solution has been used before. */
export async function spendSolution(gate: Gate, nonce: string, keepSeconds: number): Promise<boolean> {
  return (await gate.call((client) => client.set(`rushgate:solved:${nonce}`, 1, 'EX', keepSeconds, 'NX'))) === 'OK';
}
