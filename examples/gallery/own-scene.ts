// Draws a simulation with a three.js scene of its own. The two share one GPUDevice, so positions never leave the GPU.
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { attribute, color, instanceIndex, mix, positionLocal } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { createDevice } from 'tilework';
import { createSimulation } from 'tilework/particles';
import fountain, { bowlRadius } from './fountain.ts';

const main = document.querySelector('main') as HTMLElement;
const say = (text: string) =>
  main.replaceChildren(Object.assign(document.createElement('p'), { role: 'alert', textContent: text }));

async function run(gpuDevice: GPUDevice) {
  const simulation = await createSimulation(fountain, { device: await createDevice({ kind: 'webgpu', gpuDevice }) });
  const renderer = await new THREE.WebGPURenderer({ device: gpuDevice, antialias: true }).init();
  renderer.shadowMap.enabled = true;

  // three.js makes a GPUBuffer only for an attribute that has none yet. It has no public call to give it one.
  const centres = new THREE.InstancedBufferAttribute(new Float32Array(4 * simulation.count), 4);
  (renderer.backend as unknown as WeakMap<object, { buffer: GPUBuffer }>).get(centres)!.buffer =
    simulation.gpuBuffer('position');

  const material = new THREE.MeshStandardNodeMaterial({ roughness: 0.35 });
  material.positionNode = positionLocal.add(attribute<'vec4'>('centre', 'vec4').xyz);
  material.colorNode = mix(
    color('#ff7a2f'),
    color('#2f9bff'),
    instanceIndex.toFloat().div(simulation.count).smoothstep(0.4, 0.6),
  );
  const balls = new THREE.Mesh(new THREE.SphereGeometry(0.5, 10, 7).setAttribute('centre', centres), material);
  Object.assign(balls, { count: simulation.count, frustumCulled: false, castShadow: true, receiveShadow: true });

  const bowl = new THREE.Mesh(
    new THREE.SphereGeometry(bowlRadius + 0.5, 96, 32, 0, 2 * Math.PI, 0.53 * Math.PI, 0.47 * Math.PI),
    new THREE.MeshStandardNodeMaterial({ color: '#d9dee8', roughness: 0.5, side: THREE.DoubleSide }),
  );
  bowl.receiveShadow = true;
  const sun = new THREE.DirectionalLight('#fff3e0', 2.6);
  sun.position.set(-18, 45, 22);
  sun.castShadow = true;
  sun.shadow.normalBias = 0.1;
  sun.shadow.mapSize.set(1024, 1024);
  Object.assign(sun.shadow.camera, { left: -24, right: 24, top: 24, bottom: -24 });
  const world = new THREE.Scene().add(balls, bowl, sun, new THREE.HemisphereLight('#bcd4ff', '#1a2030', 1));
  world.background = new THREE.Color('#0b0e14');

  const camera = new THREE.PerspectiveCamera(35);
  camera.position.set(38, 40, 42);
  new OrbitControls(camera, renderer.domElement).update();
  main.append(renderer.domElement);
  new ResizeObserver(() => {
    renderer.setDrawingBufferSize(main.clientWidth, main.clientHeight, devicePixelRatio);
    camera.aspect = main.clientWidth / main.clientHeight;
    camera.updateProjectionMatrix();
  }).observe(main);

  for (;;) {
    await simulation.step(4);
    await new Promise(requestAnimationFrame);
    renderer.render(world, camera);
  }
}

const adapter = await navigator.gpu?.requestAdapter();
if (adapter) run(await adapter.requestDevice()).catch((error: Error) => say(error.message));
else say('This example needs WebGPU, which this browser does not offer here. The other examples run without it.');
