/** The view's styles. They hold inside its shadow root, and nothing of the page's reaches in. */

import { BACKGROUND } from '../draw/stage.ts';

export const STYLES = /* css */ `
  :host { display: block; position: relative; height: 100%; min-height: 360px; }
  .root { all: initial; direction: ltr; position: absolute; inset: 0; container-type: size; color-scheme: dark; }
  .layout {
    display: flex; height: 100%; background: ${BACKGROUND}; color: #dbe2ee; accent-color: #4aa8ff;
    font: 12px/1.4 system-ui, sans-serif; font-variant-numeric: tabular-nums;
  }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  .stage { flex: 1; position: relative; min-width: 0; min-height: 0; overflow: hidden; }
  .stage > canvas { position: absolute; width: 100% !important; height: 100% !important; }
  .notice { position: absolute; inset: 0; display: grid; place-content: center; margin: 0; color: #8e9ab0; pointer-events: none; }
  .error {
    position: absolute; inset: auto 12px 12px; max-height: 60%; margin: 0; padding: 10px 14px; overflow: auto;
    border: 1px solid #ff5c7a; border-radius: 6px; background: #2a1018f0; color: #ffd9df;
    font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere;
  }

  aside { flex: none; width: 284px; overflow: hidden auto; background: #12161f; border-left: 1px solid #222937; scrollbar-width: thin; }
  section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; padding: 11px 14px; }
  section + section { border-top: 1px solid #222937; }
  h1, h2, p, figure { margin: 0; }
  h1 { font-size: 15px; font-weight: 600; line-height: 1.2; color: #fff; overflow-wrap: anywhere; }
  h2 { font-size: 10px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
  h2, p, .clock, .legend, .row > span, summary, figcaption { color: #97a3b8; }
  output { color: #fff; }
  .clock, figcaption { display: flex; justify-content: space-between; gap: 8px; }
  .buttons { display: flex; gap: 5px; margin-top: 2px; }
  button, select, input[type='number'] {
    min-width: 0; padding: 3px 6px; border: 1px solid #2c3547; border-radius: 5px; background: #1b2130; color: #dbe2ee; font: inherit;
  }
  button { flex: 1; padding: 5px 0; cursor: pointer; }
  button:hover, select:hover { border-color: #4aa8ff; }
  button.main { border-color: #2f7fd0; background: #1f66b0; color: #fff; }
  .row { display: flex; align-items: center; gap: 8px; min-height: 22px; }
  .row > span { flex: none; width: 78px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .row > select, .row > input[type='range'] { flex: 1; width: 0; }
  input { margin: 0; }
  input[type='range'] { height: 18px; appearance: none; background: linear-gradient(#343f54 0 0) center / 100% 3px no-repeat; cursor: pointer; }
  input[type='range']::-webkit-slider-thumb { appearance: none; width: 12px; height: 12px; border-radius: 50%; background: #4aa8ff; }
  input[type='range']::-moz-range-thumb { width: 12px; height: 12px; border: 0; border-radius: 50%; background: #4aa8ff; }
  input[type='number'] { flex: none; width: 58px; padding: 1px 5px; text-align: right; appearance: textfield; }
  input::-webkit-inner-spin-button { display: none; }
  summary { cursor: pointer; padding: 2px 0; }
  details .row { margin-top: 3px; }
  details .row > span { padding-left: 14px; }

  .legend { display: flex; flex-wrap: wrap; gap: 2px 9px; font-size: 11px; overflow-wrap: anywhere; }
  .legend .ends { margin-left: auto; }
  .bar { flex: 0 0 100%; height: 7px; border-radius: 4px; }
  .dot { display: inline-block; width: 9px; height: 9px; margin-right: 3px; border-radius: 50%; }

  @container (max-width: 620px) {
    .layout { flex-direction: column; }
    aside { width: auto; max-height: 38%; border-left: 0; border-top: 1px solid #222937; }
  }

  .u-wrap { position: relative; }
  .u-wrap > div { position: absolute; }
  .u-wrap > canvas { display: block; width: 100%; height: 100%; }
`;
