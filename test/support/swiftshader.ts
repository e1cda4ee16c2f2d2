/** Points Dawn at the software GPU in Debian's chromium package, unless the environment names a driver. */
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';

const DRIVER = '/usr/lib/chromium/vk_swiftshader_icd.json';

if (existsSync(DRIVER)) process.env.VK_ICD_FILENAMES ??= DRIVER;
process.env.XDG_RUNTIME_DIR ??= tmpdir();
