/** WebGPU in a browser. `gpu.node.ts` takes this file's place in Node. */

export async function findGpu(): Promise<GPU> {
  if (navigator.gpu) return navigator.gpu;
  throw new Error(isSecureContext ? 'this browser has no WebGPU' : 'a page has WebGPU only over https or on localhost');
}
