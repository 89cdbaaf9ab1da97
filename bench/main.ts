import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { Bench, type Options } from './bench.ts';
import { busyLoop } from './scenarios/busy-loop.ts';
import { costs } from './scenarios/costs.ts';
import { defences } from './scenarios/defences.ts';
import { expiry } from './scenarios/expiry.ts';
import { gateAlone } from './scenarios/gate.ts';
import { hot } from './scenarios/hot.ts';
import { latency } from './scenarios/latency.ts';
import { million } from './scenarios/million.ts';
import { payments } from './scenarios/payments.ts';
import { race } from './scenarios/race.ts';
import { shards } from './scenarios/shards.ts';
import { smallSales } from './scenarios/small-sales.ts';
import { watching } from './scenarios/watching.ts';

const SCENARIOS: Record<string, (bench: Bench) => Promise<void>> = {
  hot,
  race,
  'busy-loop': busyLoop,
  latency,
  gate: gateAlone,
  costs,
  shards,
  payments,
  defences,
  watching,
  'small-sales': smallSales,
  expiry,
  million,
};

const command = new Command('npm run bench --')
  .addArgument(new Argument('[scenarios...]').choices([...Object.keys(SCENARIOS), 'all']).default(['hot']))
  .option('--seconds <n>', 'of load in each measurement', Number, 5)
  .option('--rounds <n>', 'to take the median of', Number, 5)
  .option('--chart <file>', 'where the race draws its chart, as SVG')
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
