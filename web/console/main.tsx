import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { storedKey, storeKey } from './api.ts';
import { DeadLetters } from './dead-letters.tsx';
import { useWindow } from './hooks.ts';
import { NewSale } from './new-sale.tsx';
import { SalePage } from './sale/page.tsx';
import { Sales } from './sales.tsx';
import { SignIn } from './sign-in.tsx';

function pageAt(hash: string): VNode {
  const saleId = /^#\/sales\/([\w-]+)$/.exec(hash)?.[1];
  if (saleId) return <SalePage key={saleId} saleId={saleId} />;
  if (hash === '#/new') return <NewSale />;
  return hash === '#/dead-letters' ? <DeadLetters /> : <Sales />;
}

function Console(): VNode {
  const signedIn = useWindow('keychange', storedKey) !== null;
  const hash = useWindow('hashchange', () => location.hash);
  const main = useRef<HTMLElement>(null);
  // So that the keyboard and a screen reader start on the new page.
  useEffect(() => main.current?.focus({ preventScroll: true }), [hash, signedIn]);
  if (!signedIn) return <SignIn />;
  const atLetters = hash === '#/dead-letters';
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="/console/mark.svg" alt="" width="24" height="24" />
          Rushgate
        </span>
        <nav>
          <a href="#/" aria-current={atLetters ? undefined : 'page'}>
            Sales
          </a>
          <a href="#/dead-letters" aria-current={atLetters ? 'page' : undefined}>
            Dead letters
          </a>
          <a href="/docs">API</a>
        </nav>
        <button type="button" class="quiet" onClick={() => storeKey(null)}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {pageAt(hash)}
      </main>
    </>
  );
}

render(<Console />, document.body);
