/** Opens pages in one Chromium for a test file, and reads what they really show. */
import { afterAll, beforeEach, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/browser.ts';
import { requirePrograms } from '../support/requirements.ts';

/** For `expect.poll`. Drawing in software is slow. */
export const PATIENTLY = { timeout: 45_000 };

/** Gives a function that opens a page. The test fails if the page reports an error or a warning of WebGL or WebGPU. */
export function useChromium() {
  let browser;
  beforeEach((context) => requirePrograms(context, 'chromium'));
  afterAll(() => browser?.close());
  return async (url, before = () => {}) => {
    browser ??= await launchChromium();
    const page = await browser.newPage({ viewport: { width: 700, height: 420 } });
    const errors = [];
    page.setDefaultTimeout(PATIENTLY.timeout);
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => {
      if (message.type() === 'error' || /invalid/i.test(message.text())) errors.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.addInitScript(before);
    await page.goto(url);
    return page;
  };
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

/** The step or the frame that the panel shows. */
export async function shownIndex(page, name = 'step') {
  return Number((await page.getByRole('status', { name, exact: true }).textContent()).replaceAll(',', ''));
}

/**
 * Sorts the pixels of the first canvas by hue, from a screenshot. Each kind has its count, its centre in the page and
 * its extent. Types 1, 2 and 3 are blue, orange and green, and lines are grey.
 */
export async function pixelsOf(page) {
  const clip = await page.locator('canvas').first().boundingBox();
  const png = (await page.screenshot({ clip })).toString('base64');
  return page.evaluate(
    async ([png, clip]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const blank = () => ({ count: 0, x: 0, y: 0, left: Infinity, right: 0, top: Infinity, bottom: 0 });
      const kinds = { blue: blank(), orange: blank(), green: blank(), grey: blank(), colored: blank() };
      for (let at = 0; at < data.length; at += 4) {
        const [r, g, b] = data.subarray(at, at + 3);
        const most = Math.max(r, g, b);
        if (most < 40) continue;
        const isGrey = most - Math.min(r, g, b) < 0.3 * most;
        const [x, y] = [clip.x + ((at / 4) % image.width) + 0.5, clip.y + Math.floor(at / 4 / image.width) + 0.5];
        for (const name of isGrey ? ['grey'] : ['colored', most === b ? 'blue' : most === r ? 'orange' : 'green']) {
          const kind = kinds[name];
          kind.count++;
          kind.x += (x - kind.x) / kind.count;
          kind.y += (y - kind.y) / kind.count;
          [kind.left, kind.right] = [Math.min(kind.left, x), Math.max(kind.right, x)];
          [kind.top, kind.bottom] = [Math.min(kind.top, y), Math.max(kind.bottom, y)];
        }
      }
      return { ...kinds, canvas: clip };
    },
    [png, clip],
  );
}
