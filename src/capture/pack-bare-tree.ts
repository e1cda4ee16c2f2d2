/** Writes a bare tree (see `bare-tree.ts`). Only the package's build needs this half. */
import {
  BLANK,
  CODE,
  FIRST_CODE,
  FORM_DIGITS,
  FORMS,
  type Form,
  GLOBALS,
  TEXT_END,
  VARIABLE_DIGITS,
} from './bare-tree.ts';
import { SourceError, type SourceModule, type Span } from './source-error.ts';

type Entries = Span & Readonly<Record<string, unknown>>;

/** What the compiler does not read. */
const DROPPED = ['type', 'start', 'end', 'raw', 'shorthand', 'method'];

/** Gives the string, and those of `names` that need a reader, in its order. The tree's offsets are into the module. */
export function packBareTree(
  module: SourceModule,
  tree: object,
  names: readonly string[],
): { packed: string; outside: string[] } {
  const recent = [...GLOBALS];
  const outside: string[] = [];

  function variable(name: string): string {
    const age = recent.indexOf(name);
    recent.unshift(...(age < 0 ? [name] : recent.splice(age, 1)));
    if (age >= 0) return character(age, VARIABLE_DIGITS, FORM_DIGITS);
    if (!names.includes(name)) return character(CODE.local);
    outside.push(name);
    return character(CODE.outside);
  }

  function pack(node: Entries | null | undefined): string {
    if (!node) return character(CODE.none);
    if (node.type === 'Identifier') return variable(node.name as string);
    const form = FORMS.findIndex((candidate) => fits(node, candidate));
    if (form < 0) throw new SourceError(module, node, 'a bare tree has no form for this', 'Add one in bare-tree.ts.');
    const filled = blanksOf(FORMS[form]).map(([key, kind]) => {
      if (kind === '*') return (node[key] as Entries[]).map(pack).join('') + character(CODE.end);
      if (kind === '.') return text((node[key] as Entries).name as string);
      return kind === '#' ? text(JSON.stringify(node[key])) : pack(node[key] as Entries);
    });
    return character(CODE.firstForm + form) + filled.join('');
  }

  // The function's own name is an outside one, so a declaration is packed as an expression is.
  const { id: _, ...root } = tree as Entries;
  return {
    packed: pack(root.type === 'FunctionDeclaration' ? { ...root, type: 'FunctionExpression' } : root),
    outside,
  };
}

function blanksOf([, template]: Form): [key: string, kind: string][] {
  return Array.from(template.matchAll(new RegExp(BLANK, 'g')), ([, key, kind]) => [key, kind]);
}

function fits(node: Entries, form: Form): boolean {
  const [type, , fixed = {}] = form;
  if (node.type !== type || Object.entries(fixed).some(([key, value]) => node[key] !== value)) return false;
  const blanks = blanksOf(form);
  const known = [...DROPPED, ...Object.keys(fixed), ...blanks.map(([key]) => key)];
  const isFilled = ([key, kind]: string[]): boolean => {
    if (kind === '.') return (node[key] as Entries | undefined)?.type === 'Identifier';
    return kind === '#' ? node[key] !== Infinity : key in node || type === 'ForStatement';
  };
  return Object.keys(node).every((key) => known.includes(key)) && blanks.every(isFilled);
}

function character(code: number, digits = FORM_DIGITS, first = 0): string {
  return '~'.repeat(Math.floor(code / digits)) + String.fromCharCode(FIRST_CODE + first + (code % digits));
}

function text(value: string): string {
  return value.replaceAll('%', '%25').replaceAll(TEXT_END, encodeURIComponent(TEXT_END)) + TEXT_END;
}
