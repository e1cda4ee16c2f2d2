/** A user's minified builds of a project. Each writes a static site to `site`. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';

/** The plugin of the package that is installed in the project. */
async function pluginOf(project: string) {
  const path = createRequire(join(project, 'package.json')).resolve('tilework/plugin');
  return (await import(pathToFileURL(path).href)).default;
}

export async function viteConfig(project: string): Promise<vite.InlineConfig> {
  return { root: project, configFile: false, logLevel: 'warn', plugins: [(await pluginOf(project)).vite()] };
}

function addPage(project: string, site: string): void {
  cpSync(join(project, 'public'), site, { recursive: true });
  const page = readFileSync(join(project, 'index.html'), 'utf8');
  writeFileSync(join(site, 'index.html'), page.replace('main.ts', 'main.js'));
}

export const BUILDS = {
  async vite(project: string, site: string) {
    await vite.build({ ...(await viteConfig(project)), build: { outDir: site, minify: true } });
  },
  async webpack(project: string, site: string) {
    const compiler = webpack({
      mode: 'production',
      context: project,
      entry: './main.ts',
      output: { path: site },
      module: { rules: [{ test: /\.ts$/, loader: resolve('test/browser/strip-types.cjs') }] },
      performance: false,
      plugins: [(await pluginOf(project)).webpack()],
    });
    await new Promise((done, fail) =>
      compiler.run((error, stats) =>
        error || stats.hasErrors() || stats.hasWarnings() ? fail(error ?? new Error(stats.toString())) : done(stats),
      ),
    );
    addPage(project, site);
  },
  async esbuild(project: string, site: string) {
    const plugins = [(await pluginOf(project)).esbuild()];
    await esbuild.build({ entryPoints: [join(project, 'main.ts')], bundle: true, minify: true, outdir: site, plugins });
    addPage(project, site);
  },
};
