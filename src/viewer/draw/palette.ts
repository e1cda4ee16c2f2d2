/** The colours of particles, as sRGB bytes. The spheres and the legend both take them from here. */

import { Color, SRGBColorSpace } from 'three';

export const PALETTE_SIZE = 256;

/** Lightness rises all the way, so that the scale reads without its hues too. */
export const SCALE_STOPS = ['#2f3fa8', '#2b86d9', '#3fc7c0', '#c5e77a', '#fff0a8'];

const FIRST_CATEGORIES = ['#4aa8ff', '#ff9a3c', '#46d6a0', '#ff5c7a', '#ffe066', '#b48cff', '#7fe7f2', '#f2a3d9'];
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Colours come round again after `PALETTE_SIZE` categories. */
export function categoryColor(category: number): string {
  const index = category & (PALETTE_SIZE - 1);
  const lightness = [0.5, 0.78, 0.64][index % 3];
  const spread = (): Color => new Color().setHSL((index * GOLDEN) % 1, 0.62, lightness, SRGBColorSpace);
  return FIRST_CATEGORIES[index] ?? `#${spread().getHexString()}`;
}

/** Two rows of RGBA: the scale, and then the categories. */
export function paletteBytes(): Uint8Array {
  const bytes = new Uint8Array(2 * 4 * PALETTE_SIZE).fill(255);
  for (let index = 0; index < PALETTE_SIZE; index++) {
    const along = (index / (PALETTE_SIZE - 1)) * (SCALE_STOPS.length - 1);
    const stop = Math.min(Math.floor(along), SCALE_STOPS.length - 2);
    const [from, to] = [bytesOf(SCALE_STOPS[stop]), bytesOf(SCALE_STOPS[stop + 1])];
    bytes.set(
      from.map((byte, channel) => Math.round(byte + (to[channel] - byte) * (along - stop))),
      4 * index,
    );
    bytes.set(bytesOf(categoryColor(index)), 4 * (PALETTE_SIZE + index));
  }
  return bytes;
}

function bytesOf(hex: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
}
