/** Random kernels. Each ends, stays in range, and writes only what its invocation or lane owns. */
import { Expressions, KINDS, type Kind, type Term } from './expressions.ts';

/** How many elements of `slots` and `wideSlots` each invocation owns. */
export const SLOTS = 4;

/** How many indices each tile of a vertex owns. Its scalar code has the last, and its lanes the others. */
export const TILE_SIZE = 21;

/** Where `break`, `continue` and `return` can go. */
interface Exits {
  jumps: string[];
  result: () => string;
}

export class Statements extends Expressions {
  private names = 0;
  /** Locals that are given only uniform values, so that nothing but control flow can make their lanes differ. */
  private counters: string[] = [];
  private budget = 8 + this.below(24);

  element() {
    return this.body({ jumps: [], result: () => '' }, 3, 6);
  }

  vertex() {
    const exits = { jumps: [], result: () => '' };
    const lines = [`const i = tile * ${TILE_SIZE} + ${TILE_SIZE - 1};`, this.declaration(2), this.statement(exits, 2)];
    for (let count = 1 + this.below(2); count > 0; count--) lines.push(this.lanes());
    return [...lines, this.body(exits, 2, 2)].join('\n');
  }

  private lanes() {
    const { terms } = this;
    const count = this.pick(['0', '3', '4', '8', '16', '19', `${this.small(15)} + 5`]);
    const [kind, call] = this.pick([
      ['int', `Number(forLanes(${count}, BODY) ?? 0)`],
      ['int', `sumLanes(${count}, 3, BODY) | 0`],
      ['f32', `maxLanes(${count}, f32(-1), BODY)`],
      ['bool', `anyLane(${count}, BODY)`],
    ] as const);
    // Lanes may read the locals around them, but not write them or call what does.
    this.terms = terms.filter((term) => term.writable).map((term) => ({ ...term, writable: false }));
    const result = () => this.of(kind);
    const body = this.body({ jumps: [], result }, 3, 4, () => `return ${result()};`);
    this.terms = terms;
    return this.local(kind, call.replace('BODY', `(lane) => {\nconst i = tile * ${TILE_SIZE} + lane;\n${body}\n}`));
  }

  /** Statements in a scope of their own, which end by showing some of its locals. */
  private body(exits: Exits, depth: number, most = 3, last = () => ''): string {
    const { terms, uniforms } = this;
    [this.terms, this.uniforms] = [[...terms], [...uniforms]];
    const lines = Array.from({ length: 1 + this.below(most) }, () => this.statement(exits, depth));
    for (const term of this.terms.slice(terms.length)) if (this.below(4) > 0) lines.push(this.show(term));
    lines.push(last());
    [this.terms, this.uniforms] = [terms, uniforms];
    return lines.join('\n');
  }

  private statement(exits: Exits, depth: number): string {
    const jump = () => this.pick([...exits.jumps, ...exits.jumps, `return ${exits.result()};`]);
    const block = (inner = exits) => `{\n${this.body(inner, depth - 1, 3, () => (this.below(8) ? '' : jump()))}\n}`;
    if (depth <= 0 || --this.budget < 0) return this.one(this.assignment, this.assignment, this.effect);
    return this.one(
      () => this.declaration(depth),
      () => this.declaration(depth),
      this.assignment,
      this.assignment,
      this.effect,
      () => `if (${this.condition()}) ${block()}${this.below(2) ? ` else ${block()}` : ''}`,
      () => (exits.jumps.length > 0 || this.below(3) === 0 ? `if (${this.condition()}) ${jump()}` : this.effect()),
      () => this.loop(exits, depth),
      () => this.loop(exits, depth),
      () =>
        this.one(
          () => this.switch(exits, depth),
          () => {
            const label = this.name('block');
            return `${label}: ${block({ ...exits, jumps: [...exits.jumps, `break ${label};`] })}`;
          },
        ),
    );
  }

  private loop(exits: Exits, depth: number) {
    const [label, k] = [this.name('loop'), this.name('k')];
    const [from, to, condition] = [this.small(1), this.small(3), this.condition()];
    const [head, tail] = this.one(
      () => [`${label}: for (let ${k} = ${from}; ${k} <= ${to}; ${k}++)`, ''],
      () => [`${label}: for (let ${k} = ${to}; ${k} >= ${from}; ${k} -= 1)`, ''],
      () => [`${label}: for (const ${k} of [${from}, ${to}])`, ''],
      () => [`let ${k} = 0;\n${label}: while (${k}++ < 3 && ${condition})`, ''],
      () => [`let ${k} = 0;\n${label}: do`, ` while (++${k} < ${to});`],
    );
    const jumps = [...exits.jumps, 'break;', 'continue;', `break ${label};`, `continue ${label};`];
    const counter = this.name('c');
    this.uniforms.push(k, counter);
    this.counters.push(counter);
    const body = this.body({ ...exits, jumps }, depth - 1, 4, () =>
      this.below(10) ? '' : `return ${exits.result()};`,
    );
    const first = this.show({ kind: 'int', text: () => counter });
    this.counters.pop();
    this.uniforms.length -= 2;
    return `let ${counter} = 0;\n${head} {\n${this.pick([first, ''])}\n${body}\n}${tail}\n${this.pick([first, '', ''])}`;
  }

  private switch(exits: Exits, depth: number) {
    const inner = { ...exits, jumps: [...exits.jumps, 'break;'] };
    const heads = ['case 0', 'case 2', 'case 3'];
    if (this.below(3)) heads.splice(this.below(4), 0, 'default');
    const end = () => this.pick(['', 'break;', 'break;', this.pick([...inner.jumps, `return ${exits.result()};`])]);
    const cases = heads.map((head) => `${head}: {\n${this.body(inner, depth - 2, 2, end)}\n}`);
    return `switch (${this.small(3)}) {\n${cases.join('\n')}\n}`;
  }

  private declaration(depth: number) {
    const [kind, other] = [this.pick(KINDS), this.pick(KINDS)];
    const name = this.name('v');
    const define = (text: string, ...terms: Term[]) => {
      this.terms.push(...terms);
      return text;
    };
    const part = (kind: Kind, path: () => string): Term => ({ kind, text: () => name + path(), writable: true });
    const entry = () => `[${this.small(1)}]`;
    const pair = () => `{ a: ${this.of(kind)}, b: ${this.of(other)} }`;
    return this.one(
      () => this.local(kind, this.of(kind)),
      () => this.local(kind, this.of(kind)),
      () => define(`const ${name} = [${this.of(kind)}, ${this.of(kind)}];`, part(kind, entry)),
      () =>
        define(
          `const ${name} = Array(4).fill(${this.of(kind)});`,
          part(kind, () => `[${this.small(3)}]`),
        ),
      () =>
        define(
          `const ${name} = ${pair()};`,
          part(kind, () => '.a'),
          part(other, () => '.b'),
        ),
      () =>
        define(
          `const ${name} = [${pair()}, ${pair()}];`,
          part(kind, () => `${entry()}.a`),
          part(other, () => `${entry()}.b`),
        ),
      () =>
        define(`let ${name};\nif (${this.condition()}) ${name} = ${pair()};`, {
          kind,
          text: () => `(${name}?.a ?? ${this.of(kind, 0)})`,
        }),
      () =>
        define(`const ${name} = ${this.helper(other, depth, () => this.of(kind))};`, {
          kind,
          text: () => `${name}(${this.of(other, 0)})`,
        }),
      () => {
        const helper = this.helper(other, depth, () => `[${this.of(kind)}, ${pair()}]`);
        const text = `let [${name}, { b: ${name}b }] = (${helper})(${this.of(other)});`;
        return define(
          text,
          part(kind, () => ''),
          part(other, () => 'b'),
        );
      },
    );
  }

  /** A closure, which may assign to the locals around it. It calls no other, so that inlining stays small. */
  private helper(parameter: Kind, depth: number, result: () => string) {
    const { terms } = this;
    const name = this.name('p');
    this.terms = [...terms.filter((term) => term.writable), { kind: parameter, text: () => name, writable: true }];
    const body = this.body({ jumps: [], result }, Math.min(2, depth - 1), 3, () => `return ${result()};`);
    this.terms = terms;
    return `(${name}) => {\n${body}\n}`;
  }

  private local(kind: Kind, value: string) {
    const name = this.name('v');
    this.terms.push({ kind, text: () => name, writable: true });
    return `let ${name} = ${value};`;
  }

  private assignment = (): string => {
    if (this.counters.length > 0 && this.below(2))
      return `${this.pick(this.counters)} ^= ${this.pick(['1', '2', 'n'])};`;
    const targets = this.terms.filter((term) => term.writable);
    if (targets.length === 0) return this.effect();
    const { kind, text } = this.pick(targets);
    const operators = { int: ['^=', '&=', '||='], uint: ['>>>='], f32: [], f64: ['+=', '/='], bool: ['&&=', '||='] };
    return `${text()} ${this.pick(['=', '=', ...operators[kind]])} ${this.of(kind)};`;
  };

  private effect = (): string => {
    const kind = this.pick(KINDS);
    return this.one(
      () => this.show({ kind, text: () => this.of(kind) }),
      () => this.show({ kind, text: () => this.of(kind) }),
      // An atomic update reads last and JavaScript's reads first, which would show if the amount changed the bin.
      () => `{ const amount = ${this.of('int')}; bins[${this.small(3)}] += amount; }`,
      () => `marks[i] = ${this.of(kind)};`,
      () =>
        this.one(
          () => `total.add(${this.of('int')});`,
          () => `least.add(${this.of('f32')});`,
          () => `seen.add(${this.of('bool')});`,
        ),
    );
  };

  private show({ kind, text }: Term) {
    if (kind !== 'f32' && kind !== 'f64') return `trace[i] = (Math.imul(trace[i], 31) + ${text()}) | 0;`;
    return `${kind === 'f32' ? 'slots' : 'wideSlots'}[i * ${SLOTS} + ${this.small(SLOTS - 1)}] = ${text()};`;
  }

  private name(prefix: string) {
    return `${prefix}${this.names++}`;
  }
}
