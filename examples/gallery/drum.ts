import drum from '../drum.ts';
import { GRAIN_SLIDERS, show } from './show.ts';

await show(drum, { title: 'The drum', colorBy: 'radius', sliders: GRAIN_SLIDERS });
