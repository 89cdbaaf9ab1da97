import { expect, test } from 'vitest';
import { Api } from '../../rig/api.ts';
import { card, expectText, press, sharedBrowser, signIn } from '../support/pages.ts';
import { emptyWorld, inSeconds } from '../support/world.ts';

const open = sharedBrowser();

async function startDev() {
  const world = await emptyWorld({ RUSHGATE_CHALLENGE_TRIES: '100' });
  const [, url] = await world.rushgate(['dev']).printed(/running at (\S+)\. /);
  const api = new Api(url);
  world.defer(() => api.close());
  return api;
}

test('a buyer waits, solves the challenge, buys and pays while the console watches, and others hear why not', async () => {
  const api = await startDev();
  const ann = await open(`${api.url}/demo`);
  await expectText(ann.getByRole('heading'), 'Midnight runners');
  const sale = api.sale(new URL(ann.url()).searchParams.get('sale'));
  const operator = await open(api.url + (await ann.getByText('Watch in the console').getAttribute('href')));
  await signIn(operator);
  await expectText(card(operator, 'Stock'), '3 available');

  await press(ann, 'Buy');
  await expectText(ann.getByRole('status'), 'held for you');
  await expectText(card(operator, 'Stock'), '0 confirmed 1 held');

  const bob = await open(ann.url());
  await press(operator, 'Pause the sale');
  await expectText(operator.locator('.heading'), 'paused');
  await press(bob, 'Buy');
  await expectText(bob.getByRole('status'), 'The sale is paused');
  await press(operator, 'Resume the sale');
  await expectText(operator.locator('.heading'), 'open');
  await sale.adjustStock(-2, 'cut', 'size-42');
  await press(bob, 'Buy');
  await expectText(bob.getByRole('status'), 'Some may come back');

  await press(ann, 'Pretend to pay');
  await expectText(ann.getByRole('status'), 'It is yours');
  await expectText(card(operator, 'Stock'), '1 confirmed 0 held');
  await press(bob, 'Buy');
  await expectText(bob.getByRole('status'), 'Sold out.');
  expect(await sale.orders()).toMatchObject([{ status: 'confirmed', amount: 12_900 }]);
});

test("the countdown goes by the server's clock, and a title stays text", async () => {
  const api = await startDev();
  const sale = await api.createSale({ title: '<b>Bold</b>', startsAt: inSeconds(3_600) });
  const aDayAhead = (page) => page.clock.setSystemTime(Date.now() + 86_400_000);
  const page = await open(`${api.url}/demo?sale=${sale.id}`, {}, aDayAhead);
  await expectText(page.getByRole('timer'), /Opens in (60|59|58):/);
  await expectText(page.getByRole('heading'), '<b>Bold</b>');
  expect(await page.getByRole('button', { name: 'Buy' }).isDisabled()).toBe(true);
});
