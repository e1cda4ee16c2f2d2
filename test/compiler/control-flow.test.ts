import { agreeWithJavaScript } from './cases.ts';

agreeWithJavaScript({
  'if and else take each lane its own way': (n) => {
    'use kernel';
    let r = 0;
    if (n < 0) r = -1;
    else if (n % 2) r = n * 3;
    else r = n >> 1;
    return r;
  },
  '?:, && and || run only the side that is chosen': (n) => {
    'use kernel';
    let calls = 0;
    const count = (v: number) => {
      calls += v;
      return v;
    };
    const r = (n > 3 ? count(1) : count(10)) + (n & 1 && count(100)) + (n & 2 || count(1000));
    return r * 7 + calls;
  },
  'switch falls through, and has its default in the middle': (n) => {
    'use kernel';
    let r = 0;
    switch (n % 5) {
      case 0:
        r += 1;
      case 1:
        r += 10;
        break;
      default:
        r += 100;
      case 3:
        r += 1000;
        break;
      case -1:
        return -5;
    }
    return r;
  },
  'switch returns from its last case': (n) => {
    'use kernel';
    switch (n & 3) {
      case 0:
        return 5;
      case 1:
        return n;
      default:
        return n * 2;
    }
  },
  'switch works out no case after the one that matches': (n) => {
    'use kernel';
    const limits = [4, 9];
    switch (true) {
      case n < 0 || n > 1:
        return -1;
      case limits[n] > 5:
        return 1;
    }
    return 0;
  },
  'continue in a switch goes to the loop': (n) => {
    'use kernel';
    let r = 0;
    for (let k = 0; k < n; k++) {
      switch (k % 3) {
        case 0:
          continue;
        case 1:
          break;
        default:
          r += 100;
      }
      r += k;
    }
    return r;
  },
  'lanes leave a while loop at different times': (n) => {
    'use kernel';
    let [m, steps] = [Math.abs(n) + 1, 0];
    while (m !== 1) {
      m = m % 2 ? 3 * m + 1 : m >> 1;
      steps++;
    }
    return steps;
  },
  'do runs once, and continue goes to its test': (n) => {
    'use kernel';
    let [k, r] = [0, 0];
    do {
      if (k === 2) continue;
      r += k + 1;
    } while (++k < n);
    return r;
  },
  'a count that continue skips differs between lanes': (n) => {
    'use kernel';
    let [count, r] = [0, 0];
    for (let k = 0; k < 5; k++) {
      if ((n + k) & 2) continue;
      r = r * 5 + count++;
    }
    return r;
  },
  'a counter is seen after its loop': (n) => {
    'use kernel';
    let k = 0;
    for (; k < 10; k++) if (k * k > n) break;
    return k;
  },
  'labelled break and continue leave nested loops': (n) => {
    'use kernel';
    let r = 0;
    outer: for (let a = 0; a < 6; a++) {
      for (let b = 0; b < 6; b++) {
        if (a + b === n) continue outer;
        if (a * b === n) break outer;
        r += b;
      }
      r += 100;
    }
    return r;
  },
  'a labelled block is left early': (n) => {
    'use kernel';
    let r = 1;
    found: {
      r += n;
      if (n < 4) break found;
      r *= 2;
    }
    return r;
  },
  'a return follows a continue': (n) => {
    'use kernel';
    for (let k = 2; k < 30; k++) {
      if (n % k !== 0) continue;
      return k;
    }
    return -1;
  },
  'a return leaves two loops': (n) => {
    'use kernel';
    for (let a = 1; a < 5; a++) for (let b = 1; b < 5; b++) if (a * b === n) return a * 10 + b;
    return 0;
  },
  'for…of breaks and continues': (n) => {
    'use kernel';
    let r = 0;
    for (const step of [n, 3, 7, n - 5]) {
      r += step;
      if (r > 20) break;
      if (r < 0) continue;
      r *= 2;
    }
    return r;
  },
  'an endless loop ends by break': (n) => {
    'use kernel';
    let m = n;
    while (true) {
      if (m > 30) break;
      m += 7;
    }
    return m;
  },
  'an early integer meets a later float': (n) => {
    'use kernel';
    if (n < 5) return n;
    const half = n * 0.5;
    return half;
  },
  'an object that is returned early misses later writes': (n) => {
    'use kernel';
    const make = () => {
      const r = { a: 1 };
      if (n < 5) return r;
      r.a = n;
      return r;
    };
    return make().a;
  },
  'an object that outlives its block misses writes after a break': (n) => {
    'use kernel';
    let kept = { a: 0 };
    made: {
      const r = { a: 1 };
      kept = r;
      if (n < 5) break made;
      r.a += 10;
    }
    return kept.a;
  },
  'a closure assigns to the locals around it': (n) => {
    'use kernel';
    let total = 0;
    const add = (v: number) => {
      if (v < 0) return;
      total += v;
    };
    for (let k = -2; k < 3; k++) add(n * k);
    return total;
  },
  'logical assignment': (n) => {
    'use kernel';
    let [a, b] = [n & 1, n & 2];
    a ||= 7;
    b &&= 9;
    return a * 10 + b;
  },
});
