// Installs the dependencies, unless node_modules/ already has the versions in the lockfile.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesOf = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {});
const installed = packagesOf('node_modules/.package-lock.json');
const isCurrent = Object.entries(packagesOf('package-lock.json')).every(([path, { version, optional }]) =>
  installed[path] ? installed[path].version === version : path === '' || optional,
);

// No dependency needs its install script, and ours would only add declarations.
if (!isCurrent) execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
