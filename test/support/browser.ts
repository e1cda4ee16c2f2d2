/** Headless Chromium, with SwiftShader for WebGL and WebGPU. */
import { type Browser, chromium } from 'playwright-core';
import { findProgram } from './requirements.ts';

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--disable-quic',
];

/** Call `requirePrograms(context, 'chromium')` first. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findProgram('chromium'), args: FLAGS });
}
