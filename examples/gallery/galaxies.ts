import galaxies, { view } from '../galaxies.ts';
import { show } from './show.ts';

await show(galaxies, view);
