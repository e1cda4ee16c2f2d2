// A Plummer sphere of COUNT bodies, with no force if FREE is set. At its end it prints the peak memory of the process, in bytes.
import { gravity, plummer, scene } from 'tilework/particles';

process.on('exit', () => console.error(process.resourceUsage().maxRSS * 1024));

export default scene({
  particles: plummer({ count: Number(process.env.COUNT) }),
  forces: process.env.FREE ? [] : [gravity({ G: 1 })],
  timestep: 1e-6,
});
