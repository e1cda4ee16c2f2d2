export * from '../data/options.ts';
