import { spawnSync } from 'node:child_process';
import { type Browser, chromium } from 'playwright-core';
import { obtain, type Program } from '../src/cli/local/programs.ts';

export const CHROMIUM: Program = {
  title: 'Chromium',
  names: ['chromium', 'chromium-browser', 'google-chrome'],
  suits: (path: string): boolean => spawnSync(path, ['--version']).status === 0,
  packages: { apt: 'chromium', brew: 'chromium' },
  otherwise: '',
};

/** The machine's own, since Playwright would download its build from outside npm. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: obtain(CHROMIUM) });
}
