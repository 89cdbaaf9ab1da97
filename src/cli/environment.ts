import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { messageOf, SetupError } from '../lib/errors.ts';

export type Environment = Record<string, string>;

function readDotEnv(): Environment {
  try {
    return existsSync('.env') ? parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync('.env'))) : {};
  } catch (error) {
    throw new SetupError(`Could not read .env, which must be UTF-8 text: ${messageOf(error)}`);
  }
}

/** The environment laid over `.env`. A blank value counts as unset. */
export function readEnvironment(): Environment {
  const fromFile = Object.entries(readDotEnv()).map(([name, value]) => [name.toUpperCase(), value]);
  const entries = [...fromFile, ...Object.entries(process.env)].map(([name, value]) => [name, value?.trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}
