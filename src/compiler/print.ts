/** The IR as text, for tests and for reading what a pass did. */

import type { Block, Instruction } from './ir.ts';

export function print(body: Block): string {
  const numbers = new Map<number, number>();
  const nameOf = (prefix: string, { id }: { id: number }): string => {
    numbers.set(id, numbers.get(id) ?? numbers.size);
    return `${prefix}${numbers.get(id)}`;
  };
  const operand = (value: Instruction): string =>
    value.kind === 'constant' ? String(value.value) : nameOf('%', value);
  const describe = (instruction: Instruction): string => {
    const words: string[] = ['name' in instruction ? instruction.name : instruction.kind];
    if ('joiner' in instruction) words.push(instruction.joiner);
    if ('variable' in instruction) words.push(nameOf('$', instruction.variable));
    if ('label' in instruction) words.push(nameOf('@', instruction.label));
    if ('binding' in instruction)
      words.push([instruction.binding.name, ...('column' in instruction ? instruction.column.path : [])].join('.'));
    if ('lane' in instruction) words.push(`lane ${instruction.lane} of`);
    if ('distance' in instruction) words.push(`by ${instruction.distance}`);
    if ('high' in instruction) words.push(instruction.high ? 'high' : 'low');
    if ('entry' in instruction) words.push(`entry ${instruction.entry} of`);
    if ('status' in instruction) words.push(String(instruction.status));
    const text = [...words, instruction.args.map(operand).join(', ')].join(' ').trim();
    if (STATEMENTS.has(instruction.kind)) return text;
    return `${nameOf('%', instruction)}: ${instruction.type}${instruction.lanes > 1 ? `x${instruction.lanes}` : ''} = ${text}`;
  };
  const lines = (block: Block): string[] =>
    block.flatMap((instruction) => {
      if (instruction.kind === 'constant') return [];
      const head = describe(instruction);
      const [first, second = []] = instruction.bodies.map((inner) => lines(inner).map((line) => `  ${line}`));
      return first ? [`${head} {`, ...first, ...(second.length > 0 ? ['} else {', ...second] : []), '}'] : [head];
    });
  return lines(body).join('\n');
}

/** The instructions that have no result. */
const STATEMENTS: ReadonlySet<Instruction['kind']> = new Set([
  ...(['declare', 'set', 'store', 'if', 'loop', 'block', 'break', 'exit'] as const),
  ...(['fail', 'reserve', 'poll', 'reduce', 'lanes', 'accumulate', 'result', 'rowStore', 'storeQuads'] as const),
]);
