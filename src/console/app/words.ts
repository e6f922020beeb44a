const CLOCK = new Intl.DateTimeFormat(undefined, {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});
const DAY = new Intl.DateTimeFormat(undefined, { year: 'numeric', month: 'short', day: 'numeric' });
const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

export const clockText = (time: number): string => CLOCK.format(time);
export const dayText = (time: number): string => DAY.format(time);
export const numberText = (value: number): string => NUMBER.format(value);
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The two largest units. */
export function spanText(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ];
  if (days > 0) return `${days} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}
