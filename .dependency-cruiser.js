/** The folders of src/, from the top layer down. A folder imports only from itself and from rows below its own. */
const LAYERS = [
  ['cli'],
  ['viewer', 'plugin'],
  ['particles'],
  ['tiles', 'geometry', 'formats'],
  ['collections', 'virtual'],
  ['devices'],
  ['program'],
  ['compiler'],
  ['math'],
  ['data', 'capture'],
];

// A `#name` import resolves into dist/, so rules on targets cover both trees.
const inside = (folders) => `^(src|dist)/(${folders.join('|')})/`;

/** Modules that never reach a browser. */
const NODE_ONLY = [inside(['cli', 'plugin']), '^(src|dist)/capture/(?!(captured|packed-tree)\\.)', '\\.node\\.[jt]s$'];
const NODE_PACKAGES = '(^|node_modules/)(oxc-[a-z]+|koffi|webgpu|unplugin|commander|cli-progress)(/|$)';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.flatMap((row, depth) =>
      row.map((folder) =>
        rule(
          `${folder}-imports-only-lower-layers`,
          { path: `^src/${folder}/` },
          {
            path: '^(src|dist)/',
            pathNot: [
              inside([folder, ...LAYERS.slice(depth + 1).flat()]),
              // The main entry point gathers the layers from devices/ down.
              ...(depth < LAYERS.findIndex((names) => names.includes('devices')) ? ['^(src|dist)/index\\.'] : []),
            ],
          },
        ),
      ),
    ),
    rule('every-folder-has-a-layer', {}, { path: '^src/[^/]+/', pathNot: inside(LAYERS.flat()) }),
    rule('no-cycle-of-values', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'type-import'] } }),
    rule(
      'node-builtins-only-in-node-files',
      { pathNot: NODE_ONLY },
      { dependencyTypes: ['core'], dependencyTypesNot: ['type-only', 'type-import'] },
    ),
    rule(
      'node-code-only-through-import-conditions',
      { pathNot: NODE_ONLY },
      { path: [...NODE_ONLY, NODE_PACKAGES], dependencyTypesNot: ['type-only', 'type-import'] },
    ),
    rule(
      'no-development-dependency',
      {},
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['npm-peer'] },
    ),
    rule('every-import-resolves', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: '^dist/|node_modules' },
    tsPreCompilationDeps: true,
    // Resolve as a bundler does for a browser, so that a `node` condition is the one way round the rules above.
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'default', 'types'] },
  },
};
