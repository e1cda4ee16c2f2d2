import life, { view } from '../particle-life.ts';
import { show } from './show.ts';

await show(life, view);
