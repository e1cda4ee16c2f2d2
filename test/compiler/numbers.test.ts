import { f32, f64, i32, input, kernel, output, real, u8, u32 } from 'tilework';
import { describe, expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { agreeWithJavaScript, runCases } from './cases.ts';

describe('small numbers', () => {
  agreeWithJavaScript({
    '1 / 2 and n / 2 do not truncate': (n) => {
      'use kernel';
      return 1 / 2 + n / 2;
    },
    'a sum that starts at 0 becomes a float': (n) => {
      'use kernel';
      let s = 0;
      for (let k = 0; k < 4; k++) s += f32(n) / 4;
      return s;
    },
    '% takes the sign of its left side': (n) => {
      'use kernel';
      return (n % 5) * 100 + (n % -3) + 0.5;
    },
    '% on floats': (n) => {
      'use kernel';
      return (n * 0.75) % 2;
    },
    'shifts keep the sign, but for >>>': (n) => {
      'use kernel';
      return (n >> 1) + (n << 3) + (n >>> 1);
    },
    'a shift uses five bits of its count': (n) => {
      'use kernel';
      return 1 << n;
    },
    'Math.round takes halves up': (n) => {
      'use kernel';
      return Math.round(n / 2) * 100 + Math.round(n * 0.25);
    },
    'Math.round keeps -0': (n) => {
      'use kernel';
      return Math.round(n * 0.125);
    },
    'floor, ceil and trunc of a quotient': (n) => {
      'use kernel';
      return Math.floor(n / 4) * 10000 + Math.ceil(n / -3) * 100 + Math.trunc(n / 5);
    },
    'an unsigned 0, minus 1, is -1': (n) => {
      'use kernel';
      const count = u32(n & 3);
      return count - 1 < 0 ? count - 1 : 100;
    },
    'an unsigned number is above a negative one': (n) => {
      'use kernel';
      return u32(n) > n;
    },
    'division by zero gives an infinity or NaN': (n) => {
      'use kernel';
      return n / (n & 1);
    },
    'a rounded quotient by zero is still an infinity': (n) => {
      'use kernel';
      return Math.floor(n / (n & 1));
    },
    'a remainder by zero is NaN': (n) => {
      'use kernel';
      return Number.isNaN(7 % n);
    },
    '| 0 makes 0 of a quotient by zero': (n) => {
      'use kernel';
      return ((7 / n) | 0) + ((7 % n) | 0);
    },
    'Math.min and Math.max keep NaN': (n) => {
      'use kernel';
      return Math.min(1, Math.max(n / n, -1, n));
    },
    'Math.min puts -0 before 0': (n) => {
      'use kernel';
      return Math.min(0, Math.trunc(n * 0.01));
    },
    'NaN is falsy, and equals nothing': (n) => {
      'use kernel';
      const x = n / n;
      return (x ? 1 : 2) + (x === x * 1 ? 10 : 20);
    },
    'booleans count as 0 and 1': (n) => {
      'use kernel';
      return Number(n > 0) + +(n > 5) * 2;
    },
    powers: (n) => {
      'use kernel';
      return n ** 3 + 2 ** (n & 7) + (n * 0.5) ** 2;
    },
    'compound assignment': (n) => {
      'use kernel';
      let m = n;
      m += 3;
      m *= 5;
      m -= 1;
      m %= 17;
      m <<= 2;
      m |= 1;
      m ^= 6;
      m &= 255;
      m >>= 1;
      m /= 4;
      return m;
    },
    '++ and -- give the value before or after': (n) => {
      'use kernel';
      let m = n;
      return m++ * 100 + ++m * 10 + m--;
    },
    'conversions by schema': (n) => {
      'use kernel';
      return i32(n / 4) + u8(n) + u32(n * 0.5);
    },
    'one function works in f32 and in f64': (n) => {
      'use kernel';
      return (f32(n) % 2.5) + (f64(n + 2 ** 40) % 2.5);
    },
  });
});

describe('large numbers', () => {
  agreeWithJavaScript(
    {
      'integers above 2^24 are exact': (n) => {
        'use kernel';
        return (n >> 1) + 1;
      },
      'a polynomial hash does not wrap before its remainder': (n) => {
        'use kernel';
        let hash = 0;
        for (let k = 0; k < 12; k++) hash = (hash * 31 + (n & 255)) % 1000000007;
        return hash + ((n * 256 - n * 3) % 2147483647);
      },
      'but a product that was cut to 32 bits stays cut': (n) => {
        'use kernel';
        return (((n * 31) | 0) % 1000000007) + (Math.imul(n, 31) % 1000000007) + 1;
      },
      'they compare exactly with an f32': (n) => {
        'use kernel';
        return n > f32(n);
      },
      'Math.floor of a quotient is exact': (n) => {
        'use kernel';
        return Math.floor(n / 5000);
      },
      'a quotient is exact where it is compared': (n) => {
        'use kernel';
        return n / 2 === Math.floor(n / 2);
      },
      'Number.isInteger of a quotient': (n) => {
        'use kernel';
        return Number.isInteger(n / 3);
      },
      'a product past 2^31 is exact as a float': (n) => {
        'use kernel';
        return n * n;
      },
      'it is exact in a comparison': (n) => {
        'use kernel';
        return n * n + 1 > 2000000000;
      },
      'it is exact in a remainder': (n) => {
        'use kernel';
        const m = n & 0xfffff;
        return (m * m) % 1000003;
      },
      'it is exact in a quotient': (n) => {
        'use kernel';
        return Math.floor(((n & 0xfffff) * 100000) / 7);
      },
      'it is exact in Math.min': (n) => {
        'use kernel';
        return Math.min(n * n, 1000);
      },
      'an unsigned sum past 2^31 is exact': (n) => {
        'use kernel';
        return (n >>> 0) + 1;
      },
      'a linear congruential generator': (n) => {
        'use kernel';
        let s = n & 0xffff;
        for (let k = 0; k < 5; k++) s = (s * 1664525 + 1013904223) % 4294967296;
        return s;
      },
      'a hash': (n) => {
        'use kernel';
        let h = n ^ 0x9e3779b9;
        h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
        return (h ^ (h >>> 13)) >>> 0;
      },
      'a least value that starts at Infinity stays exact': (n) => {
        'use kernel';
        let best = Infinity;
        for (let k = 0; k < 3; k++) best = Math.min(best, n ^ k);
        return best;
      },
      'a float out of range wraps on its way to an integer': (n) => {
        'use kernel';
        return (f32(n) * 4096) | 0;
      },
      'so does an f64': (n) => {
        'use kernel';
        return (f64(n) * 12345.678) >>> 0;
      },
      'an infinity or NaN becomes 0': (n) => {
        'use kernel';
        return ((f32(n) / 0) | 0) + 1;
      },
      'the least integer over -1': (n) => {
        'use kernel';
        return (n / (n >> 31 || 1)) | 0;
      },
      'Math.clz32': (n) => {
        'use kernel';
        return Math.clz32(n);
      },
    },
    [0, 1, -1, 46341, -46341, 65536, 2 ** 24 + 1, 2 ** 24 + 3, 24999999, 24995000, 2 ** 31 - 1, -(2 ** 31)].flatMap(
      (n) => [n, n ^ 4, n >> 1],
    ),
  );
});

onEveryDevice((open, kind) => {
  // `js` is JavaScript, whose numbers do not wrap.
  if (kind !== 'js')
    test('a sum, a negation or Math.abs past 32 bits wraps', async () => {
      const cases = [
        (n: number) => {
          'use kernel';
          return n - 1;
        },
        (n: number) => {
          'use kernel';
          return -n;
        },
        (n: number) => {
          'use kernel';
          return Math.abs(n);
        },
      ];
      expect(await runCases(await open(), cases, [-(2 ** 31)])).toEqual([[2 ** 31 - 1], [-(2 ** 31)], [-(2 ** 31)]]);
    });

  test('the index serves as a float, and a rounded float as an index', async () => {
    const device = await open();
    const resample = kernel({ from: input(real), to: output(real) }, (i, { from, to }) => {
      'use kernel';
      const at = (i / to.length) * from.length;
      to[i] = from[Math.floor(at)] + (at % 1);
    });
    const to = device.buffer(real, 32);
    await device.run(resample.over(32, { from: device.buffer(real, [10, 20, 30, 40]), to }));
    expect([...(await to.read())]).toEqual(Array.from({ length: 32 }, (_, i) => 10 + 10 * (i >> 3) + (i % 8) / 8));
  });

  test('Math.floor(i / n) finds the row of each cell at the end of a 5,000² grid', async () => {
    const device = await open();
    const [side, count] = [5000, 20_000];
    const rows = kernel({ n: i32, to: output(i32) }, (k, { n, to }) => {
      'use kernel';
      const i = n * n - 1 - k;
      to[k] = Math.floor(i / n);
    });
    const to = device.buffer(i32, count);
    await device.run(rows.over(count, { n: side, to }));
    expect(await to.read()).toEqual(
      Int32Array.from({ length: count }, (_, k) => Math.floor((side ** 2 - 1 - k) / side)),
    );
  });
});
