import melt from '../melt.ts';
import { show } from './show.ts';

await show(melt, { title: 'The melt', colorBy: 'tile', tileBorders: true, sliders: { sigma: { min: 0.8, max: 1.1 } } });
