// The chute, from the data file that LAMMPS also starts from.
import { fromFile, scene } from 'tilework/particles';
import { physics } from '../bed.ts';

export default scene({ ...physics(), particles: fromFile(`${process.cwd()}/bed.data`) });
