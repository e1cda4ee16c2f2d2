/** The state of one pass of the front end over a kernel. */

import type { Function as FunctionNode, Node, Statement } from 'estree';
import type { Column, LayoutNode } from '../../data/layout.ts';
import type { Precision } from '../../data/schema.ts';
import { Builder, type Scope } from '../builder.ts';
import { isLibrary, KernelError, type Location, sourceAt } from '../diagnostic.ts';
import type { Binding, Label, Type, Value } from '../ir.ts';
import type { Shape } from './shapes.ts';
import type { Environment, KernelValue } from './values.ts';

/** What the front end must know of a device. */
export interface Target {
  readonly precision: Precision;
  /** Whether `a * b + c` rounds once. */
  readonly fuses: boolean;
  /** Whether f64 is worked in integers, so that a function of many f64 steps is slow to build. */
  readonly softDoubles?: boolean;
  /** Whether memory can be touched only a 32-bit word at a time. */
  readonly wordsOnly?: boolean;
  /** Whether kernels may call `console`, as only the `js` device's may. */
  readonly logs: boolean;
}

/** A piece of control flow that is open. */
export interface Region {
  readonly kind: 'branch' | 'loop' | 'block' | 'lanes';
  readonly openedAt: number;
  readonly scope: Scope;
  readonly label: Label;
  /** Whether the code now being built may run other than exactly once for each entry to the region. */
  conditional: boolean;
  /** When a break last went to its end. */
  brokenAt?: number;
  /** Whether its lanes must take turns. */
  serial?: boolean;
}

/** A value, and the scope at whose end it is known. */
export interface Arm {
  readonly scope: Scope;
  readonly value: KernelValue;
}

/** A statement that `break` or `continue` can name. */
export interface JumpTarget {
  readonly names: readonly string[];
  readonly implicit: boolean;
  readonly exit: Region;
  readonly next?: Region;
}

/** A call that is being inlined. */
export interface Call {
  readonly node: FunctionNode;
  readonly region: Region;
  readonly returns: Arm[];
  readonly targets: JumpTarget[];
  environment: Environment;
  /** The node being lowered. */
  current: Node;
}

/** The parts of the front end call each other in a cycle, through this. */
export interface Grammar {
  evaluate(context: Context, node: Node): KernelValue;
  /** False if control never reaches the statement's end. */
  execute(context: Context, node: Statement): boolean;
  call(context: Context, callee: KernelValue, args: readonly KernelValue[], self?: KernelValue): KernelValue;
}

/** Thrown when an expression never gives a value, up to the statement that holds it. */
export class Unreachable extends Error {}

/** Inlining can double a kernel with each level of calls, so it must stop somewhere. */
const MOST_EXPRESSIONS = 500_000;

export class Context {
  readonly builder = new Builder();
  readonly regions: Region[] = [];
  readonly calls: Call[] = [];
  /** Each captured binding that was read, with the value that it had. */
  readonly captured = new Map<() => unknown, { value: unknown; location: Location }>();
  /** When each column, and each node above it, was last written as part of a whole struct. */
  readonly replacedAt = new Map<Column | LayoutNode, number>();
  /** The index of the element that the invocation owns. */
  own: { readonly index: Value; readonly dimensions: number } | undefined;
  /** The parameter that holds the fields of objects. */
  heap: Binding | undefined;
  /** Where an error is shown if no code of the user's leads to it. */
  blame: Location | undefined;
  /** Whether this pass has learned of a new or wider variable, so that another pass is needed. */
  stale = false;
  /** Names the chain of calls and unrolled iterations that leads here. */
  path = '';
  private clock = 0;
  private expressions = 0;

  readonly target: Target;
  /** The shapes of the cells that earlier passes found to change at run time. */
  readonly variables: Map<string, Shape>;
  private readonly grammar: Grammar;

  constructor(target: Target, variables: Map<string, Shape>, grammar: Grammar) {
    this.target = target;
    this.variables = variables;
    this.grammar = grammar;
  }

  get real(): Type {
    return this.target.precision === 'f64' ? 'f64' : 'f32';
  }

  get frame(): Call {
    return this.calls[this.calls.length - 1];
  }

  now(): number {
    return ++this.clock;
  }

  evaluate(node: Node): KernelValue {
    if (++this.expressions > MOST_EXPRESSIONS) {
      this.refuse(
        `this kernel has more than ${MOST_EXPRESSIONS} expressions once its calls are inlined and its arrays unrolled`,
        'Call a large function from one place, in a loop, or split the kernel into several launches.',
      );
    }
    return this.at(node, () => this.grammar.evaluate(this, node));
  }

  execute(node: Statement): boolean {
    return this.reaches(() => this.at(node, () => this.grammar.execute(this, node))) ?? false;
  }

  call(callee: KernelValue, args: readonly KernelValue[], self?: KernelValue): KernelValue {
    return this.along(this.position, () => this.grammar.call(this, callee, args, self));
  }

  /** Errors raised by `lower` point at `node`. */
  at<T>(node: Node, lower: () => T): T {
    const { frame } = this;
    const outer = frame.current;
    frame.current = node;
    const result = lower();
    frame.current = outer;
    return result;
  }

  /** Undefined if `lower` met code that never comes back. */
  reaches<T>(lower: () => T): T | undefined {
    const { path } = this;
    try {
      return lower();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      this.path = path;
      return undefined;
    }
  }

  /** Gives the cells made by `lower` keys of their own. */
  along<T>(step: string | number, lower: () => T): T {
    const { path } = this;
    this.path = `${path}/${step}`;
    const result = lower();
    this.path = path;
    return result;
  }

  /** A key for a cell that the current node makes. */
  key(name: string): string {
    return `${this.path}/${this.position}.${name}`;
  }

  /** The nodes of a chain such as a.add(b).mul(c) start together, so it takes both ends to tell one. */
  private get position(): string {
    if (this.calls.length === 0) return '';
    const { start, end } = spanOf(this.frame.current);
    return `${start}-${end}`;
  }

  /** Runs `lower` with a new block scope for locals. */
  scoped<T>(lower: () => T): T {
    const { frame } = this;
    const outer = frame.environment;
    frame.environment = { parent: outer, capture: outer.capture, locals: new Map() };
    try {
      return lower();
    } finally {
      frame.environment = outer;
    }
  }

  /** The current node, or the user's call that led to it if it is in the package's own code. */
  get location(): Location {
    const frame = this.calls.findLast(({ environment }) => !isLibrary(environment.capture));
    const { environment, current } = frame ?? this.frame;
    return (!frame && this.blame) || { capture: environment.capture, ...spanOf(current) };
  }

  text(node: Node = this.frame.current): string {
    return sourceAt({ capture: this.frame.environment.capture, ...spanOf(node) });
  }

  refuse(reason: string, advice: string): never {
    throw new KernelError(this.location, reason, advice);
  }
}

function spanOf(node: Node): { start: number; end: number } {
  const { start, end } = node as unknown as { start: number; end: number };
  return { start, end };
}
