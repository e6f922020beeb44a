import type { JSX } from 'preact';

const RING = 'M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z';
const PATHS = {
  check: 'M5 12.5l4.5 4.5L19 7.5',
  cross: 'M6.5 6.5l11 11m0-11l-11 11',
  dash: 'M7 12h10',
  plus: 'M7 12h10M12 7v10',
  dot: 'M12 10.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3z',
  clock: `${RING}M12 7v5l3 2`,
  warning: 'M12 4L2.5 20h19zM12 10v4.5M12 17.3v.2',
  eye: 'M2.5 12C5 7.5 8.2 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-5.7 6.5-9.5 6.5s-7-2-9.5-6.5zM12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5z',
  key: 'M8 11a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9zM11.3 12.2L20 3.5M16.5 7l3 3',
  halt: 'M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM8.5 12h7',
  map: 'M3 6l6-2l6 2l6-2v14l-6 2l-6-2l-6 2zM9 4v14M15 6v14',
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  log: 'M6 3h9l4 4v14H6zM9.5 12h6M9.5 16h6M9.5 8h2',
  shield: 'M12 3l8 3v6c0 4.6-3.3 7.8-8 9c-4.7-1.2-8-4.4-8-9V6zM8.5 12l2.5 2.5l4.5-5',
  upload: 'M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v5h16v-5',
  download: 'M12 4v11M7.5 10.5L12 15l4.5-4.5M4 15v5h16v-5',
  play: 'M7 4.5v15l12-7.5z',
  pause: 'M8.5 5v14M15.5 5v14',
  back: 'M14.5 6l-6 6l6 6',
  leave: 'M10 4H5v16h5M10 12h10M16 8l4 4l-4 4',
  unplugged:
    'M3 3l18 18M2.5 9a15 15 0 0 1 3.5-2.4M10.5 5.2A15 15 0 0 1 21.5 9M6 12.8a10 10 0 0 1 4-2.3M16 11.3l2 1.5M9.3 16.3a4.5 4.5 0 0 1 5.4 0M12 19.8v.2',
} as const;

export type IconName = keyof typeof PATHS;

/** Beside words, never in place of them. */
export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
