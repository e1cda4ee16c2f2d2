// The melt with COPIES of the liquid along each axis. At its end it prints the peak memory of the process, in bytes.
import { readFileSync } from 'node:fs';
import { scene } from 'tilework/particles';
import { type Liquid, physics, repeated } from '../liquid.ts';

process.on('exit', () => console.error(process.resourceUsage().maxRSS * 1024));

const liquid = JSON.parse(readFileSync('liquid.json', 'utf8')) as Liquid;
export default scene({ ...physics(), ...repeated(liquid, Number(process.env.COPIES)) });
