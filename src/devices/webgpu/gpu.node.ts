/** WebGPU in Node, from Dawn. `gpu.ts` takes this file's place elsewhere. */

/** Node aborts if this is collected while a device lives. */
let gpu: GPU | undefined;

export async function findGpu(): Promise<GPU> {
  const dawn = await import('webgpu').catch((cause: NodeJS.ErrnoException) => {
    const missing = cause.code === 'ERR_MODULE_NOT_FOUND';
    throw missing ? new Error('in Node it needs an optional package: npm install webgpu', { cause }) : cause;
  });
  gpu ??= dawn.create([]);
  return gpu;
}
