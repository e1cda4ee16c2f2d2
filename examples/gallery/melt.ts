import melt from '../melt.ts';
import { show } from './show.ts';

// With an epsilon of 0 the atoms would pass into each other, and fly apart once it is raised.
const sliders = { epsilon: { min: 0.3, max: 2 }, sigma: { min: 0.8, max: 1.1 } };

await show(melt, { title: 'The melt', colorBy: 'tile', tileBorders: true, sliders });
