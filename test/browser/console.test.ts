import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { STOREFRONT_KEY } from '../../rig/api.ts';
import { card, expectText, press, sharedBrowser, signIn } from '../support/pages.ts';
import { emptyWorld, outcomeOf, range, sharedWorld } from '../support/world.ts';

const shared = sharedWorld();
const open = sharedBrowser();

async function watch(sale, options?) {
  const page = await open(`${sale.api.url}/console#/sales/${sale.id}`, options);
  await signIn(page);
  return page;
}

const tile = (page, name) => page.locator('.tile', { has: page.getByText(name, { exact: true }) });

async function find(page, by, text) {
  await page.getByLabel('Find by').selectOption({ label: by });
  await page.getByLabel('Exact value').fill(text);
  await press(page, 'Find');
}

test('only the admin key opens it, and signing out forgets the key', async () => {
  for (const key of ['wrong', STOREFRONT_KEY]) {
    const page = await open(`${shared.api.url}/console`);
    await signIn(page, key);
    await expectText(page.getByRole('alert'), 'not the admin key');
  }
  const page = await open(`${shared.api.url}/console`);
  await signIn(page);
  await press(page, 'Sign out');
  await page.reload();
  await expectText(page.getByRole('heading'), 'Rushgate console');
});

test('the form makes a sale, and names what is wrong without losing what was typed', async () => {
  const page = await open(`${shared.api.url}/console`, { timezoneId: 'Asia/Shanghai' });
  await signIn(page);
  await page.getByRole('link', { name: 'New sale' }).click();
  const typed = { Id: 'by form', SKU: 'hat', Stock: '7', Price: '1,299', Ends: '2099-01-15T20:00' };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(new RegExp(`^${label}`)).fill(text);
  await press(page, 'Create the sale');
  await expectText(page.getByRole('alert'), '"1,299" is not a price');
  await page.getByLabel('Price').fill(' 19.9 ');
  await press(page, 'Create the sale');
  await expectText(page.getByRole('alert'), /^id: /);
  await page.getByLabel('Id, for URLs').fill('by-form');
  await press(page, 'Create the sale');

  await expectText(card(page, 'Stock'), '7 available');
  expect(await shared.api.must('GET', '/v1/sales/by-form')).toMatchObject({
    items: [{ sku: 'hat', price: 1_990 }],
    endsAt: '2099-01-15T12:00:00.000Z',
    limits: { perBuyer: 1 },
  });
});

test('it follows a sale live, and pauses it from the keyboard', async () => {
  const sale = await shared.api.createSale({ stock: 3 });
  const page = await watch(sale);
  await expectText(card(page, 'Stock'), '0 confirmed 0 held 0 queued 3 available');

  await sale.pay(await sale.buy('ann'));
  await Promise.all(range(6).map((buyer) => sale.place(`b${buyer}`)));
  await expectText(card(page, 'Stock'), '1 confirmed 2 held 0 queued 0 available');
  await expectText(card(page, 'Orders per second'), ' 3 accepted');
  await expectText(card(page, 'Refusals per second'), ' 4 sold out');
  await expectText(tile(page, 'Audit'), 'Balanced');

  await page.getByRole('button', { name: 'Pause the sale' }).press('Enter');
  await expectText(page.locator('.heading'), 'paused');
  expect(outcomeOf(await sale.place('bob'))).toBe('409 paused');
  await page.keyboard.press('Enter');
  await expectText(page.locator('.heading'), 'open');
  expect(outcomeOf(await sale.place('bob'))).toBe('409 sold_out');
});

test('an operator adjusts stock, bans, finds orders and exports', async () => {
  const sale = await shared.api.createSale({ stock: 2 });
  const [paid, late] = [await sale.buy('ann'), await sale.buy('bob')];
  await sale.pay(paid, 'pay-ann');
  await sale.command(late.id, 'cancel');
  await sale.pay(late, 'pay-late');
  const page = await watch(sale);
  await expectText(card(page, 'Refunds due'), 'pay-late refund due');

  await page.getByText('Adjust stock').click();
  await page.getByLabel('Change in units').fill('-2');
  await press(page, 'Adjust');
  await expectText(card(page, 'Stock').getByRole('alert'), 'free to remove');
  await page.getByLabel('Change in units').fill('5');
  await press(page, 'Adjust');
  await expectText(card(page, 'Stock'), '6 available');

  await page.getByLabel('Buyer id or IP').fill('eve');
  await press(page, 'Ban');
  await expectText(card(page, 'Bans').getByRole('table'), 'Buyer eve');
  expect(outcomeOf(await sale.place('eve'))).toBe('403 banned');
  await press(page, 'Lift');
  await expectText(card(page, 'Bans'), 'Nobody is banned');

  await find(page, 'Payment reference', 'pay-ann');
  await expectText(card(page, 'Orders'), paid.id);
  await find(page, 'Order id', ` ${late.id} `);
  await expectText(card(page, 'Orders'), 'bob cancelled');
  await find(page, 'Buyer', 'nobody');
  await expectText(card(page, 'Orders'), 'No stored order matches');

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')]);
  expect(readFileSync(await download.path(), 'utf8')).toContain(paid.id);
});

test('HTML in a title, a sku or a buyer id stays text, and fits a phone', async () => {
  const html = `<img src=x onerror=alert(1)><i id=made>${'W'.repeat(60)}`;
  const sale = await shared.api.createSale({ title: html, items: [{ sku: html, stock: 1, price: 1 }] });
  await sale.buy(html);
  const page = await watch(sale, { viewport: { width: 360, height: 740 } });
  const harm = () =>
    page.evaluate(() => [document.querySelectorAll('#made').length, document.documentElement.scrollWidth]);

  await find(page, 'Buyer', html);
  await expectText(page.getByRole('heading', { level: 1 }), html);
  await expectText(card(page, 'Orders').locator('[data-name=Buyer]'), html);
  expect(await harm()).toEqual([0, 360]);
  await page.getByRole('link', { name: 'Sales' }).click();
  await expectText(page.locator('[data-name=Sale]'), html);
  expect(await harm()).toEqual([0, 360]);
});

test('it says what is wrong: a backlog, books that do not balance, Redis away, the front door away', async () => {
  const world = await emptyWorld();
  const door = await world.serve();
  const page = await open(`${door.api.url}/console`);
  await signIn(page);
  await expectText(page.getByRole('main'), 'No sales yet');
  const sale = await door.api.createSale({ id: 'troubled' });
  await sale.place('ann');
  await page.goto(`${door.api.url}/console#/sales/troubled`);
  await expectText(tile(page, 'Oldest queued'), /\d m?s/);

  await world.sql('UPDATE items SET held = 4');
  await press(page, 'Audit now');
  await expectText(tile(page, 'Audit'), 'Unbalanced');

  await world.redis.kill();
  await expectText(page.getByRole('alert'), 'Redis is away');
  await expectText(tile(page, 'Accepted'), 'Unknown');
  await door.end();
  await expectText(page.getByRole('alert'), 'the last that was known');
});

test('/docs draws the API from local files, and "serve" has no demo shop', async () => {
  const page = await open(`${shared.api.url}/docs`);
  await page.getByText('Create a sale', { exact: true }).click();
  await expectText(page.locator('.opblock-body'), 'size-42');
  for (const path of ['/demo', '/demo/main.js']) expect((await shared.api.send('GET', path)).status).toBe(404);
  expect((await shared.api.send('POST', '/demo/sessions')).status).toBe(404);
});
