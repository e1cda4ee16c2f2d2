import hopper from '../hopper.ts';
import { GRAIN_SLIDERS, show } from './show.ts';

await show(hopper, { title: 'The hopper', colorBy: 'velocity', sliders: GRAIN_SLIDERS });
