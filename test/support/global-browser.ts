import { CHROMIUM } from '../../rig/browser.ts';
import { obtain } from '../../src/cli/local/programs.ts';

/** Once, before the tests would all try to install it together. */
export default function setUp() {
  obtain(CHROMIUM);
}
