/** The transform for the package's own modules. Every page downloads their kernels, so each gets only a bare tree. */
import { posix } from 'node:path';
import MagicString from 'magic-string';
import { attach, literalOf, ownNameOf, type Rewrite } from './attach.ts';
import { compiledOnly } from './compiled-only.ts';
import { DIRECTIVE } from './directive.ts';
import { plainTree } from './excerpt.ts';
import { findKernels } from './find-kernels.ts';
import { resolveNames } from './outside-names.ts';
import { packBareTree } from './pack-bare-tree.ts';
import { LINE_BREAK, SourceError } from './source-error.ts';
import { parse } from './syntax.ts';

const ATTACHER = '__tileworkAttach';

/** `path` is from `src/`. Gives TypeScript. */
export function captureOwnKernels(path: string, text: string): string {
  if (!text.includes(DIRECTIVE)) return text;
  const syntax = parse({ file: `src/${path}`, text });
  const { kernels, directives } = findKernels(syntax);
  if (kernels.length === 0) return text;

  const edits = new MagicString(text);
  const rewrite: Rewrite = { syntax, edits, attacher: ATTACHER };
  const outsideNames = resolveNames(syntax);
  const bodiless = compiledOnly(path, syntax, kernels);
  for (const { start, end } of directives) edits.remove(start, end);
  for (const kernel of kernels) {
    const { names, reassigned } = outsideNames(kernel);
    if (reassigned.length > 0) throw new SourceError(syntax, kernel, `this uses ${reassigned[0]}, which is reassigned`);
    const tree = plainTree(kernel, directives, (offset) => offset) as object;
    const { packed, outside } = packBareTree(syntax, tree, names);
    const line = text.slice(0, kernel.start).split(LINE_BREAK).length;
    const reader = outside.length > 0 ? `, (${ownNameOf(kernel)}) => [${outside.join(', ')}]` : '';
    const capture = `${line}, ${literalOf(packed)}${reader}`;
    if (!bodiless.has(kernel)) attach(rewrite, kernel, capture);
    else {
      const call = `/* @__PURE__ */ ${ATTACHER}(null, ${capture})`;
      const isDeclaration = kernel.type === 'FunctionDeclaration';
      edits.overwrite(kernel.start, kernel.end, isDeclaration ? `var ${kernel.id?.name} = ${call};` : call);
    }
  }
  const home = posix.relative(posix.dirname(path), 'capture/own-capture.ts');
  edits.append(`
import { attachOwn } from './${home}';
function ${ATTACHER}(...capture) {
  return attachOwn(${literalOf(path.replace(/\.ts$/, ''))}, ...capture);
}
`);
  return edits.toString();
}
