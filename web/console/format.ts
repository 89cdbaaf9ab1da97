import { formatAmount } from '../../src/domain/money.ts';

export function count(value: number): string {
  return value.toLocaleString();
}

export function money(amount: number, currency: string): string {
  return `${formatAmount(amount, currency)}\u00a0${currency}`;
}

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

export function duration(ms: number): string {
  if (ms < 1_000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1_000).toFixed(1)} s` : `${count(Math.round(ms / 60_000))} min`;
}

export function size(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function words(code: string): string {
  return code.replaceAll('_', ' ');
}
