const paths = {
  overview: "M4 4h7v9H4zM14 4h6v5h-6zM14 12h6v8h-6zM4 16h7v4H4z",
  training: "M12 4a8 8 0 1 0 8 8M12 8a4 4 0 1 0 4 4M12 12l7-7M16 4v4h4",
  performance: "M4 4v16h16M7 16l4-6 3 3 5-7",
  devices: "M7 7h10v10H7zM10 4v3M14 4v3M10 17v3M14 17v3M4 10h3M4 14h3M17 10h3M17 14h3",
  support: "M4 4h16v16H4zM8 12l3 3 5-6",
  history: "M12 4a8 8 0 1 0 .01 0M12 8v4l3 2",
  summary: "M4 6h16M4 12h11M4 18h6",
  timeline: "M4 6h7M14 6h6M8 12h9M4 18h4M11 18h9",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  comparison: "M4 5h6v14H4zM14 9h6v10h-6z",
  light:
    "M12 8a4 4 0 1 0 .01 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M19 5l-1.5 1.5M5 19l1.5-1.5M19 19l-1.5-1.5",
  dark: "M20 14A8 8 0 1 1 10 4a6.5 6.5 0 0 0 10 10z",
  keys: "M3 7h18v11H3zM7 11h.01M12 11h.01M17 11h.01M8 14.5h8",
  pass: "M5 12.5l4.5 4.5L19 7.5",
  fail: "M6 6l12 12M18 6L6 18",
  skipped: "M7 12h10",
  flame: "M13 2c.5 4 6 7 6 13a7 7 0 0 1-14 0c0-2.5 1-4.5 3-6 0 2 .8 3 2 3.5C9.5 8.5 10.5 4.5 13 2z",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
