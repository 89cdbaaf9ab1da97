// Declares the operator commands. Their code loads only when one runs.
import type { Command } from 'commander';
import { SHARDS_MAX, STOCK_MAX } from '../../domain/bounds.ts';
import { wholeNumber } from '../arguments.ts';
import type { ExportOptions } from './export.ts';
import type { Output } from './print.ts';
import type { Plan } from './rehearse.ts';

const ACCESS_HELP = `
It calls the front door at RUSHGATE_URL with RUSHGATE_ADMIN_KEY, from the environment
or .env. In the folder where "rushgate dev" is running, it needs neither.`;

const SALE_FILE_HELP = `
A sale file is the body of POST /v1/sales, with money in the currency's minor unit:

  { "id": "drop", "currency": "USD", "startsAt": "2027-01-15T20:00:00+08:00",
    "items": [{ "sku": "size-42", "stock": 100, "price": 12900 }], "limits": { "perBuyer": 1 } }`;

function declare(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print JSON, for scripts')
    .addHelpText('after', ACCESS_HELP);
}

function addSaleCommands(sale: Command): void {
  const sales = (): Promise<typeof import('./sales.ts')> => import('./sales.ts');
  declare(sale, 'create <file>', 'create a sale from a JSON file, or from standard input with -')
    .addHelpText('after', SALE_FILE_HELP)
    .action(async (file: string, output: Output) => (await sales()).createSale(file, output));
  declare(sale, 'list', 'list the sales')
    .option('--all', 'with the archived ones')
    .action(async (output: Output) => (await sales()).listSales(output));
  declare(sale, 'show <sale>', "show a sale's terms and stock").action(async (id: string, output: Output) =>
    (await sales()).showSale(id, output),
  );
  declare(sale, 'pause <sale>', 'refuse new orders; payments still confirm').action(
    async (id: string, output: Output) => (await sales()).setPaused(id, true, output),
  );
  declare(sale, 'resume <sale>', 'take orders again').action(async (id: string, output: Output) =>
    (await sales()).setPaused(id, false, output),
  );
  declare(sale, 'stock <sale> <sku>', "add units to an item's stock, or take some away")
    .argument('<delta>', 'such as +50 or -10', wholeNumber(-STOCK_MAX, STOCK_MAX))
    .option('--key <key>', 'repeating a change under the same key does nothing')
    .action(async (id: string, sku: string, delta: number, options: Output) =>
      (await sales()).adjustStock(id, sku, delta, options),
    );
  declare(sale, 'export <sale>', "write a sale's orders as CSV")
    .option('-o, --output <file>', 'in place of standard output')
    .option('--status <status>', 'only orders with this status, such as confirmed')
    .option('--refund-due', 'only orders with a payment to return')
    .action(async (id: string, options: ExportOptions) => (await import('./export.ts')).exportOrders(id, options));
  declare(sale, 'rebuild <sale>', 'load a sale into Redis afresh; orders get 503 meanwhile').action(
    async (id: string, output: Output) => (await sales()).rebuildSale(id, output),
  );
}

export function addOperatorCommands(program: Command): void {
  addSaleCommands(
    program.command('sale').description('create, inspect and steer sales').addHelpText('after', ACCESS_HELP),
  );
  declare(
    program,
    'audit [sale]',
    "check one sale's books, or all that are not archived; exits with 2 if any do not balance",
  ).action(async (id: string | undefined, output: Output) => (await import('./audit.ts')).audit(id, output));
  declare(program, 'rehearse', 'stampede a throwaway sale, report, and clean up; exits with 2 if it fails')
    .option('--buyers <n>', 'who each order one unit', wholeNumber(1, 10_000_000), 20_000)
    .option('--stock <n>', 'units on sale', wholeNumber(1, STOCK_MAX), 500)
    .option('--connections <n>', 'requests in flight', wholeNumber(1, 10_000), 256)
    .option('--shards <n>', 'of the sale', wholeNumber(1, SHARDS_MAX), 1)
    .action(async (plan: Plan) => (await import('./rehearse.ts')).rehearse(plan));
}
