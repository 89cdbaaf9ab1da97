import { figure } from './report.ts';

export interface Bar {
  label: string;
  value: number;
  ours: boolean;
}

const [ROW, LABELS, BARS] = [26, 250, 430];

/** A bar chart as SVG, legible on a light page and a dark one. */
export function barChart(title: string, bars: readonly Bar[]): string {
  const largest = Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ label, value, ours }, index) => {
    const [top, width] = [36 + index * ROW, Math.max(1, Math.round((value / largest) * BARS))];
    return `<text x="${LABELS - 10}" y="${top + 14}" text-anchor="end">${label}</text>
<rect x="${LABELS}" y="${top}" width="${width}" height="18" rx="2" fill="${ours ? '#e8590c' : '#8b949e'}"/>
<text x="${LABELS + width + 8}" y="${top + 14}">${figure(value)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${LABELS + BARS + 70}" height="${44 + bars.length * ROW}" font-family="sans-serif" font-size="13" fill="#768390">
<title>${title}</title>
<text x="${LABELS}" y="20" font-weight="bold">${title}</text>
${rows.join('\n')}
</svg>
`;
}
