import { parse } from 'node:path';
import { checkName } from '../authoring/reader/fields.ts';
import type { PublicKey } from '../signing/keys.ts';
import type { Person, Role } from '../signing/trust.ts';
import { InputError } from '../world/input-error.ts';
import type { PeopleOptions } from './init-options.ts';
import { loadPublicKey } from './signing-key.ts';

/** A name from the command line, as files spell it. */
export function nameOf(what: string, written: string): string {
  const name = checkName(written);
  if (!name.ok) throw new InputError(`${what}: ${name.problem}`);
  return name.value;
}

/** A person is named after their key's file, unless a name is given. */
export function enrolmentOf(
  file: string,
  roles: Role[],
  robots: string[],
  name = parse(file).name,
): { person: Person; key: PublicKey } {
  return { key: loadPublicKey(file), person: { name: nameOf(file, name), roles, robots } };
}

export function peopleOf(options: PeopleOptions, robots: string[]): { person: Person; key: PublicKey }[] {
  const people = [...new Set([...options.operator, ...(options.supervisor ?? [])])].map((file) => {
    const roles = (['operator', 'supervisor'] as const).filter((role) => options[role]?.includes(file));
    return enrolmentOf(file, roles, robots);
  });
  const names = people.map(({ person }) => person.name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice)
    throw new InputError(`Two key files are named ${twice}. People are named after their files, so rename one.`);
  return people;
}
