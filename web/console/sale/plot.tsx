import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';

const HEIGHT = 180;
/** Legible on the light theme and the dark. */
const AXIS = {
  stroke: '#80858e',
  font: '12px system-ui, sans-serif',
  ticks: { show: false },
  grid: { stroke: '#80858e30', width: 1 },
};
const compact = new Intl.NumberFormat(undefined, { notation: 'compact' });

export interface Series {
  name: string;
  colour: string;
  values: number[];
}

interface PlotProps {
  label: string;
  /** In seconds since the epoch. */
  times: number[];
  series: Series[];
  /** The index under the pointer. */
  onPoint(index: number | null): void;
}

export function Plot({ label, times, series, onPoint }: PlotProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const data: uPlot.AlignedData = [times, ...series.map(({ values }) => values)];
  useEffect(() => {
    const element = box.current as HTMLElement;
    const options: uPlot.Options = {
      width: element.clientWidth,
      height: HEIGHT,
      padding: [8, 28, 0, 0],
      cursor: { y: false, drag: { x: false } },
      scales: { y: { range: (_plot, _min, max) => [0, Math.max(4, (max ?? 0) * 1.1)] } },
      axes: [
        {
          ...AXIS,
          size: 26,
          space: 100,
          grid: { show: false },
          values: (_plot, ticks) => ticks.map((tick) => new Date(tick * 1_000).toTimeString().slice(0, 8)),
        },
        {
          ...AXIS,
          size: 44,
          values: (_plot, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? compact.format(tick) : '')),
        },
      ],
      series: [
        {},
        ...series.map(({ colour }) => ({ stroke: colour, fill: `${colour}22`, width: 2, points: { show: false } })),
      ],
      hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
    };
    const drawn = new uPlot(options, data, element);
    plot.current = drawn;
    const resizing = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    return (): void => {
      resizing.disconnect();
      drawn.destroy();
    };
  }, [series.map(({ name }) => name).join()]);
  useEffect(() => plot.current?.setData(data));
  return <div ref={box} class="plot" role="img" aria-label={label} />;
}
