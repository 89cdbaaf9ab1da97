import type { NotFoundHandler } from 'hono';
import { Refusal } from '../domain/refusal.ts';
import { problemResponse } from './problems.ts';
import type { Route } from './route.ts';

const NO_SUCH_ROUTE = new Refusal('not_found', 'There is no such route. /docs lists them.');

/** Tells a wrong method from a wrong path. A catch-all route per path would take Hono off its one-handler fast path. */
export function answerUnrouted(routes: readonly Route[]): NotFoundHandler {
  const known = routes.map(({ method, path }) => ({
    method: method.toUpperCase(),
    pattern: new RegExp(`^${path.replaceAll('.', '\\.').replace(/{\w+}/g, '[^/]+')}$`),
  }));
  return ({ req }): Response => {
    const allow = known.flatMap(({ method, pattern }) => (pattern.test(req.path) ? method : [])).join(', ');
    if (allow === '') return problemResponse(NO_SUCH_ROUTE);
    const response = problemResponse(new Refusal('wrong_method', `This route takes ${allow}.`));
    response.headers.set('allow', allow);
    return response;
  };
}
