/** The end of the year 9999, past which a time has no RFC 3339 form. */
export const TIME_MAX = 253_402_300_799_999;

export function formatTime(time: number): string;
export function formatTime(time: number | null): string | null;
export function formatTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
