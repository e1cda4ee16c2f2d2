/** A real WebGPU implementation, for tests that bring a `GPUDevice` of their own. */
import { listDevices } from 'tilework';
import { onTestFinished, type TestContext } from 'vitest';
import { findGpu } from '#gpu';
import { skipFor } from './requirements.ts';

let listing: ReturnType<typeof listDevices> | undefined;

export async function requireGpu(context: TestContext): Promise<void> {
  listing ??= listDevices();
  const { available, detail } = (await listing).find(({ kind }) => kind === 'webgpu')!;
  if (!available || !process.env.VK_ICD_FILENAMES)
    skipFor(context, `this test needs SwiftShader from Debian's chromium, or a driver in VK_ICD_FILENAMES (${detail})`);
}

/** It has WebGPU's default limits, and lasts for one test. */
export async function openGpuDevice(): Promise<GPUDevice> {
  const adapter = await (await findGpu()).requestAdapter();
  const gpuDevice = await adapter!.requestDevice();
  onTestFinished(() => gpuDevice.destroy());
  return gpuDevice;
}

/** A copy of a buffer's bytes. */
export async function readGpuBuffer(gpuDevice: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const [MAP_READ, COPY_DST] = [1, 8];
  const copy = gpuDevice.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = gpuDevice.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  gpuDevice.queue.submit([encoder.finish()]);
  await copy.mapAsync(MAP_READ);
  return copy.getMappedRange().slice(0);
}
