import { mat3, type Vec3, vec2, vec3 } from 'tilework';
import { describe } from 'vitest';
import { agreeWithJavaScript } from './cases.ts';
import * as shapes from './modules/shapes.ts';
import { Phase, smoothstep, twice } from './modules/shapes.ts';

const PRIMES = Object.freeze([2, 3, 5, 7]);
const STEPS = Object.freeze([Object.freeze([1, 0]), Object.freeze([0, -1])]);
const MATERIALS = Object.freeze([Object.freeze({ mass: 2, soft: true }), Object.freeze({ mass: 0.5, soft: false })]);
const SETTINGS = Object.freeze({ mode: 'double', slots: 2, up: vec3(0, 0, 2) });

class Units {
  static toKelvin(celsius: number) {
    'use kernel';
    return celsius + 273.25;
  }
}

describe('objects', () => {
  agreeWithJavaScript({
    'destructuring, with defaults, renaming and rests': (n) => {
      'use kernel';
      const {
        a,
        b: [first, ...rest],
        c = 4,
        ...others
      } = { a: n, b: [1, n, 3], c: undefined, d: 9 };
      return a + first + rest[0] * rest.length + c + others.d;
    },
    'tuple and object results': (n) => {
      'use kernel';
      const divide = (a: number, b: number) => [Math.floor(a / b), { rest: a % b }] as const;
      const [quotient, { rest }] = divide(n, 4);
      return quotient * 10 + rest;
    },
    'a swap': (n) => {
      'use kernel';
      let [a, b] = [n, 5];
      if (a > b) [a, b] = [b, a];
      return a * 100 + b;
    },
    'a change through an alias': (n) => {
      'use kernel';
      const a = { x: n };
      const b = a;
      if (n > 0) b.x += 100;
      return a.x;
    },
    'a change through a parameter': (n) => {
      'use kernel';
      const push = (body: { x: number }) => {
        for (let k = 0; k < n; k++) body.x += k;
      };
      const body = { x: 1 };
      push(body);
      return body.x;
    },
    'a spread is a copy': (n) => {
      'use kernel';
      const a = { x: n, y: 1 };
      const b = { ...a, y: 2 };
      b.x++;
      return a.x * 100 + b.x + b.y;
    },
    'the best of several objects': (n) => {
      'use kernel';
      let best = { gap: Infinity, at: -1 };
      for (let k = 0; k < 6; k++) {
        const gap = Math.abs(k * k - n);
        if (gap < best.gap) best = { gap, at: k };
      }
      return best.at;
    },
    'a let with no first value, set on every path': (n) => {
      'use kernel';
      let v: Vec3;
      if (n > 0) v = vec3(n, 1, 2);
      else v = vec3(0, n, 0);
      return vec3(1, 1, 1).add(v).sum();
    },
    'a result that may be undefined': (n) => {
      'use kernel';
      const root = (x: number) => {
        for (let k = 0; k < 6; k++) if (k * k === x) return { k };
      };
      const found = root(n);
      return (found ? found.k : -1) + (root(n + 1)?.k ?? 50) + Number(found === undefined);
    },
    'a value that starts as null': (n) => {
      'use kernel';
      let last: number | null = null;
      let r = 0;
      for (let k = 0; k < n; k += 5) {
        if (last !== null) r += last;
        last = k;
      }
      return r + (last ?? 1000) + Number(last === 0);
    },
    'a default for what may be undefined': (n) => {
      'use kernel';
      const scale = (by = 10) => by * 2;
      return scale(n > 3 ? n : undefined);
    },
    'a method of a local object': (n) => {
      'use kernel';
      const counter = {
        count: n,
        bump() {
          this.count += 2;
        },
      };
      if (n % 2) counter.bump();
      return counter.count;
    },
  });
});

describe('arrays', () => {
  agreeWithJavaScript({
    'a histogram in a local array': (n) => {
      'use kernel';
      const bins = Array(4).fill(0);
      for (let k = 0; k < n; k++) bins[(k * k + n) & 3] += 0.5;
      return bins[0] + 10 * bins[1] + 100 * bins[n & 3];
    },
    'an insertion sort': (n) => {
      'use kernel';
      const a = [n, 7, -n, n % 5, 3];
      for (let k = 0; k < a.length; k++) {
        for (let j = k; j > 0 && a[j - 1] > a[j]; j--) [a[j - 1], a[j]] = [a[j], a[j - 1]];
      }
      return a.reduce((hash, v) => hash * 31 + v, 0);
    },
    'a write before the start, on a path that is not taken': (n) => {
      'use kernel';
      const a = [0, 0, 0];
      for (let k = 0; k < 3; k++) if (n * k > 0) a[k - 1] = n;
      return a[0] + a[1] + a[2];
    },
    'a stack': (n) => {
      'use kernel';
      const stack = Array(8);
      let [top, leaves] = [0, 0];
      stack[top++] = n & 7;
      while (top > 0) {
        const m = stack[--top];
        if (m < 2) leaves++;
        else {
          stack[top++] = m - 1;
          stack[top++] = m - 2;
        }
      }
      return leaves;
    },
    'rows and columns': (n) => {
      'use kernel';
      const m = Array.from({ length: 3 }, () => [0, 0, 0]);
      for (let r = 0; r < 3; r++) for (let c = 0; c < 3; c++) m[r][c] = r * n + c;
      m[0][0] = 9;
      const row = m[n & 1];
      row[2] += 50;
      return m[0][0] + m[1][2] + m[n & 2][1];
    },
    'an array of objects': (n) => {
      'use kernel';
      const slots = [{ hits: 0 }, { hits: 0 }];
      for (let k = 0; k < n; k++) slots[k % 3 ? 1 : 0].hits++;
      return slots[0].hits * 100 + slots[1].hits;
    },
    'fill changes the array that it is called on': (n) => {
      'use kernel';
      const a = [1, 2];
      const b = a;
      a.fill(n);
      return b[1];
    },
    'array methods': (n) => {
      'use kernel';
      const a = Array.from({ length: 4 }, (_, k) => k * n).map((v) => v + 1);
      let r = Math.max(...a) + a.findIndex((v) => v > 10);
      for (const [k, v] of a.entries()) r += k * v;
      return r + (a.some((v) => v === 7) ? 1000 : 0) + (a.every((v) => v > 0) ? 5000 : 0);
    },
    'a frozen table': (n) => {
      'use kernel';
      let r = PRIMES[n & 3];
      for (const prime of PRIMES) if (n % prime === 0) r += 10;
      return r;
    },
    'frozen tables of arrays and of objects': (n) => {
      'use kernel';
      const [dx, dy] = STEPS[n & 1];
      const { mass, soft } = MATERIALS[(n >> 1) & 1];
      return dx * 10 + dy + (soft ? mass : -mass);
    },
  });
});

describe('functions and vectors', () => {
  agreeWithJavaScript({
    'helpers from another module': (n) => {
      'use kernel';
      return smoothstep(0, 16, n) + shapes.smoothstep(0, 2, n);
    },
    'a static method': (n) => {
      'use kernel';
      return Units.toKelvin(n);
    },
    'a frozen object is still a constant after an early return': (n) => {
      'use kernel';
      const prepare = () => {
        if (n < 0) return { settings: SETTINGS, size: 0 };
        return { settings: SETTINGS, size: n };
      };
      const { settings, size } = prepare();
      return Array(settings.slots).fill(size)[1];
    },
    'an enum': (n) => {
      'use kernel';
      const phase = n < 0 ? Phase.Solid : n < 10 ? Phase.Liquid : Phase.Gas;
      switch (phase) {
        case Phase.Solid:
          return 1;
        case Phase.Liquid:
          return 2;
        default:
          return phase;
      }
    },
    'functions as arguments and as results': (n) => {
      'use kernel';
      const adder = (by: number) => (x: number) => x + by;
      return twice(adder(n), 1) + twice(Math.abs, n) + twice((x) => x * 0.5, n);
    },
    'a function declared after its use': (n) => {
      'use kernel';
      return square(n) + square(0.5);
      function square(x: number) {
        return x * x;
      }
    },
    'a string that is known while compiling': (n) => {
      'use kernel';
      return SETTINGS.mode === 'double' ? SETTINGS.up.mul(n).z : 0;
    },
    'vector methods': (n) => {
      'use kernel';
      const v = vec3(n, 2, -3);
      return (
        v
          .cross(vec3(1, n, 0))
          .abs()
          .max(4)
          .dot(v) +
        vec2(3 * n, 4 * n).length() +
        vec3(0, n, 0).normalize().y
      );
    },
    'a vector that changes in a loop': (n) => {
      'use kernel';
      let v = vec3(0, 0, 1);
      for (let k = 0; k < n; k++) v = v.add(vec3(k, 0.5, v.y));
      return v.sum();
    },
    matrices: (n) => {
      'use kernel';
      const m = mat3(vec3(2, n, 1), vec3(0, 4, n), vec3(0, 0, 1));
      return (
        m.mul(m.inverse()).trace() +
        m.determinant() +
        m
          .transpose()
          .add(m)
          .mul(vec3(1, 2, 3)).y
      );
    },
  });
});
