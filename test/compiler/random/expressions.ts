/**
 * Random expressions. The text is marked: «x» is an f32 result, which a kernel rounds by itself and plain JavaScript
 * must pass to `Math.fround`.
 */

export type Kind = 'int' | 'uint' | 'f32' | 'f64' | 'bool';

export const KINDS: Kind[] = ['int', 'int', 'int', 'uint', 'f32', 'f32', 'f64', 'bool'];

/** The length of every input buffer. */
export const LENGTH = 64;

/** Something that an expression can read: a local, a part of one, or a call. */
export interface Term {
  kind: Kind;
  text: () => string;
  writable?: boolean;
}

/** Marsaglia's xorshift, from a scrambled seed. */
export class Dice {
  state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  }

  below(count: number) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * count);
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)];
  }

  /** Runs one of the makers. */
  one<T>(...makers: (() => T)[]) {
    return this.pick(makers)();
  }
}

/** A GPU stores no f64, so there `doubles` holds f32s. */
const entry = (kind: Kind, buffer: string, index: string) => `${kind === 'f64' ? 'f64' : ''}(${buffer}[${index}])`;

const BUFFERS = {
  int: ['ints', 'ints', 'bytes'],
  uint: ['uints'],
  f32: ['singles'],
  f64: ['doubles'],
  bool: ['flags'],
};

export class Expressions extends Dice {
  terms: Term[] = [];
  /** Integers that are the same in all lanes. */
  uniforms = ['n', 'm'];
  private nesting = 0;

  of(kind: Kind, depth = this.below(3)): string {
    if (depth <= 0) return this.leaf(kind);
    const inner = (of: Kind) => this.of(of, depth - 1 - this.below(2));
    if (this.below(8) === 0) return `(${inner('bool')} ? ${inner(kind)} : ${inner(kind)})`;
    if (kind === 'f32' || kind === 'f64') return this.float(kind, inner);
    return kind === 'int' ? this.int(inner) : kind === 'uint' ? this.uint(inner) : this.bool(inner);
  }

  /** A whole number from 0 to `mask`, which may or may not differ between lanes. */
  small(mask: number) {
    return this.one(
      () => String(this.below(mask + 1)),
      () => `(${this.pick(this.uniforms)} & ${mask})`,
      () => `(${this.of('int', this.below(2))} & ${mask})`,
      () => `(ints[i] & ${mask})`,
    );
  }

  condition() {
    return this.one(
      () => this.of('bool', 1 + this.below(2)),
      () => `${this.small(3)} ${this.pick(['<', '===', '!=='])} ${this.small(3)}`,
      () => `${this.pick(this.uniforms)} ${this.pick(['<', '>', '==='])} ${this.below(4)}`,
    );
  }

  private leaf(kind: Kind) {
    // Indices and arguments hold expressions of their own, so something must end the descent.
    if (this.nesting > 1) return entry(kind, BUFFERS[kind][0], 'i');
    this.nesting++;
    const terms = this.terms.filter((term) => term.kind === kind);
    const text =
      terms.length > 0 && this.below(3) > 0
        ? this.pick(terms).text()
        : this.one(
            () => this.load(kind),
            () => this.literal(kind),
          );
    this.nesting--;
    return text;
  }

  private literal(kind: Kind) {
    if (kind === 'int') return this.pick(['i', 'i', ...this.uniforms, '0', '1', '3', '(-1)', '(-7)', '16777217']);
    if (kind === 'uint') return this.pick(['0', '5', '4294967295', '2147483648']);
    if (kind === 'bool') return this.pick(['true', 'false', '(n > 2)']);
    return `${kind}(${this.pick(['0', '-0', '1', '0.1', '-2.5', '1e10', 'n', 'i'])})`;
  }

  private load(kind: Kind) {
    const buffer = this.pick(BUFFERS[kind]);
    const guarded = (index: string) =>
      `(${index} >= 0 && ${index} < ${LENGTH} ? ${entry(kind, buffer, index)} : ${this.literal(kind)})`;
    return this.one(
      () => entry(kind, buffer, 'i'),
      () => entry(kind, buffer, this.small(LENGTH - 1)),
      () => guarded(`i + ${this.pick(['1', '(-3)', '40', 'n', 'm * 100'])}`),
      () => guarded(this.pick(['ints[i]', 'm * 9'])),
    );
  }

  private int(inner: (kind: Kind) => string) {
    const whole = () => inner(this.pick(['int', 'int', 'uint']));
    return this.one(
      () => `((${whole()} ${this.pick(['+', '-', '%', '/'])} ${whole()}) | 0)`,
      () => `(${whole()} ${this.pick(['&', '|', '^', '<<', '>>'])} ${whole()})`,
      () => `(${this.small(15)} ${this.pick(['+', '-'])} ${this.small(255)})`,
      () => `Math.imul(${whole()}, ${whole()})`,
      () => `Math.${this.pick(['min', 'max'])}(${inner('int')}, ${inner('int')})`,
      () => `(Math.${this.pick(['floor', 'ceil', 'trunc', 'round'])}(${whole()} / ${whole()}) | 0)`,
      () => `(${this.pick(['~', '-', 'Math.abs', 'Math.sign', 'Math.clz32'])}(${whole()}) | 0)`,
      () => `(${this.pick(['', 'Math.floor', 'Math.round'])}(${inner(this.pick(['f32', 'f64']))}) | 0)`,
      () => `(${inner('int')} ${this.pick(['&&', '||'])} ${inner('int')})`,
      () => `Number(${inner('bool')})`,
    );
  }

  private uint(inner: (kind: Kind) => string) {
    return this.one(
      () => `(${inner(this.pick(['int', 'uint', 'f32', 'f64']))} >>> ${this.pick(['0', '0', '3', inner('int')])})`,
      () => `((${inner('uint')} ${this.pick(['+', '-', '%', '/'])} ${inner('uint')}) >>> 0)`,
      () => `Math.${this.pick(['min', 'max'])}(${inner('uint')}, ${inner('uint')})`,
    );
  }

  private float(kind: 'f32' | 'f64', inner: (kind: Kind) => string) {
    const round = (text: string) => (kind === 'f32' ? `«${text}»` : `(${text})`);
    const other = () =>
      this.one(
        () => inner(kind),
        () => inner('f32'),
        () =>
          round(
            this.one(
              () => inner('int'),
              () => this.pick(['0.1', '2', '0', '-4', 'Infinity']),
            ),
          ),
      );
    return this.one(
      () => round(`${inner(kind)} ${this.pick(['+', '-', '/'])} ${other()}`),
      () => round(`${other()} ${this.pick(['+', '-', '/'])} ${inner(kind)}`),
      // The conversion keeps a product from fusing with a sum.
      () => `${kind}(${inner(kind)} * ${other()})`,
      () => round(`${this.pick(['-', 'Math.abs', 'Math.sqrt', 'Math.sign'])}(${inner(kind)})`),
      () => `${kind}(Math.${this.pick(['floor', 'ceil', 'trunc', 'round'])}(${inner(kind)}))`,
      () => `Math.${this.pick(['min', 'max'])}(${inner(kind)}, ${other()})`,
      () => `${kind}(${inner(this.pick(['int', 'uint', 'f32', 'f64']))})`,
      // Adding 0 removes the -0 that integers do not have.
      () => `(${kind}(${this.pick(['ints[i] * ints[n]', 'uints[i] - 1', 'ints[i] % ints[n]'])}) + 0)`,
    );
  }

  private bool(inner: (kind: Kind) => string) {
    const number = () => inner(this.pick(['int', 'int', 'uint', 'f32', 'f64']));
    const compare = () => this.pick(['<', '<=', '>', '>=', '===', '!==']);
    return this.one(
      () => `(${inner('int')} ${compare()} ${inner('int')})`,
      () => {
        // A literal beside an f32 is rounded to one, so it takes a conversion to compare as JavaScript does.
        const kind = this.pick(['f32', 'f64'] as const);
        return `(${inner(kind)} ${compare()} ${this.one(
          () => inner(kind),
          () => `f64(${number()})`,
        )})`;
      },
      () => `(${inner('uint')} ${compare()} ${inner('int')})`,
      () => `(${inner('bool')} ${this.pick(['&&', '||', '===', '!=='])} ${inner('bool')})`,
      () => `(!${this.one(number, () => inner('bool'))})`,
      () => `Number.${this.pick(['isNaN', 'isFinite', 'isInteger'])}(${number()})`,
    );
  }
}
