import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { durationText, toDuration, toNumber, toTime } from '../../../src/authoring/reader/quantities.ts';

it.each(['30m', '30 min', '30 Minutes', 'PT30M', 'pt0,5h', '0.5h', '1800s', '00:30:00', '29 min and 60 s'])(
  'reads %s as half an hour',
  (text) => expect(toDuration(text).value).toBe(1_800_000),
);

it.each([30, '30', '1:30', 'P30M', '-5m', '5 months', '1,500s', '1h 30', 'm', 'P', '99999999d', '1e400s'])(
  'refuses the duration %s',
  (text) => expect(toDuration(text).ok).toBe(false),
);

it('reads back any duration that it writes', async () => {
  const roundTrip = (time) => toDuration(durationText(time)).value === time;
  await fc.assert(fc.property(fc.nat(2 ** 31 - 1), roundTrip), { seed: 1 });
});

it.each([
  ['0,6', 0.6],
  ['0,600', 0.6],
  [' −1.5 ', -1.5],
  ['1,500', undefined],
  ['0.6 m/s', undefined],
  ['15%', undefined],
  ['', undefined],
  ['1e999', undefined],
])('reads the number %j as %s', (text, value) => expect(toNumber(text).value).toBe(value));

it.each(['2030-01-31T07:00Z', '2030-01-31 8:00 +01:00', '2030-01-31T07:00:00.000 UTC', '2030-01-31T01:30-0530'])(
  'reads the time %s',
  (text) => expect(toTime(text).value).toBe(Date.UTC(2030, 0, 31, 7)),
);

it.each([
  ['2030-01-31T07:00', /no time zone/],
  ['2030-01-31', /no time zone/],
  ['2030-02-30T07:00Z', /not a real date/],
  ['2030-13-01T07:00Z', /not a real date/],
  ['01/02/2030', /such as/],
])('refuses the time %s', (text, cause) => expect(toTime(text).problem).toMatch(cause));
