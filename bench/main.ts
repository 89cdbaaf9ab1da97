import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { Bench, type Options } from './bench.ts';
import { expiry } from './scenarios/expiry.ts';
import { hot } from './scenarios/hot.ts';
import { million } from './scenarios/million.ts';
import { payments } from './scenarios/payments.ts';

const SCENARIOS: Record<string, (bench: Bench) => Promise<void>> = { hot, payments, expiry, million };

const command = new Command('npm run bench --')
  .addArgument(new Argument('[scenarios...]').choices([...Object.keys(SCENARIOS), 'all']).default(['hot']))
  .option('--seconds <n>', 'of load in each measurement', Number, 5)
  .option('--rounds <n>', 'to take the median of', Number, 5)
  .option('--quick', 'only show that it runs; the figures mean nothing', false)
  .parse();
const given = command.opts<Options>();
const options = given.quick ? { ...given, seconds: 1, rounds: 1 } : given;
const names: string[] = command.processedArgs[0];

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (!names.includes(name) && !names.includes('all')) continue;
  console.error(`\nScenario: ${name}`);
  const bench = new Bench(options);
  await bench.open();
  await scenario(bench).finally(() => bench.close());
}
