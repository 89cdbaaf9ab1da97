import type { VNode } from 'preact';
import { call, Refused, storeKey } from './api.ts';
import { useAction } from './hooks.ts';
import { Field, Form, Outcome } from './parts.tsx';

async function signIn(key: string): Promise<void> {
  const wrong = new Error('That is not the admin key.');
  if (!/^[!-~]+$/.test(key)) throw wrong;
  // The key is checked before any store is asked, so one can sign in during an outage.
  await call('GET', '/v1/dead-letters?limit=1', {}, key).catch((error: unknown) => {
    const status = error instanceof Refused ? error.refusal.status : undefined;
    if (status === 401 || status === 403) throw wrong;
    if (status !== 503) throw error;
  });
  storeKey(key);
}

export function SignIn(): VNode {
  const action = useAction();
  return (
    <main class="narrow">
      <Form class="card" onValues={({ key = '' }) => action.run(() => signIn(key))}>
        <h1 class="brand">
          <img src="/console/mark.svg" alt="" width="28" height="28" />
          Rushgate console
        </h1>
        <Field label="Admin key">
          <input name="key" type="password" required />
        </Field>
        <button type="submit" class="primary" aria-disabled={action.busy}>
          Sign in
        </button>
        <Outcome action={action} />
        <p class="faint small">
          It is <code>RUSHGATE_ADMIN_KEY</code>, or what <code>rushgate dev</code> printed. It is kept only in this tab.
        </p>
      </Form>
    </main>
  );
}
