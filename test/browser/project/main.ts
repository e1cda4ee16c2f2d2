// Hands the user's code to the test that drives this page.
import * as tilework from 'tilework';
import * as formats from 'tilework/formats';
import * as particles from 'tilework/particles';
import * as own from './own.ts';

globalThis.user = { ...tilework, ...formats, ...particles, ...own };
