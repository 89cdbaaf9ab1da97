import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, SetupError } from '../../lib/errors.ts';

const secretsSchema = z.object({
  adminKey: z.string(),
  storefrontKey: z.string(),
  jwtSecret: z.string(),
  password: z.string(),
});

/** Where `rushgate dev` keeps its data and keys between runs. */
export interface Home {
  folder: string;
  secrets: z.infer<typeof secretsSchema>;
}

export function openHome(): Home {
  const folder = resolve('.rushgate');
  const path = join(folder, 'dev.json');
  try {
    // Others may pass through it, because under root Postgres runs as another user.
    mkdirSync(folder, { recursive: true, mode: 0o711 });
    if (!existsSync(path)) {
      const secret = (): string => randomBytes(16).toString('hex');
      const secrets = {
        adminKey: secret(),
        storefrontKey: secret(),
        jwtSecret: secret() + secret(),
        password: secret(),
      };
      writeFileSync(path, JSON.stringify(secrets, null, 2), { mode: 0o600 });
      writeFileSync(join(folder, '.gitignore'), '*\n');
    }
    return { folder, secrets: secretsSchema.parse(JSON.parse(readFileSync(path, 'utf8'))) };
  } catch (error) {
    throw new SetupError(`Could not use ${path}: ${messageOf(error)}`);
  }
}
