import { z } from 'zod';
import { BAN_CURSOR_PATTERN, type ListedBan, liftBan, listAllBans } from '../../app/bans.ts';
import { FOR_EVER, targetOf, whoIs } from '../../domain/ban.ts';
import { type BanView, banView } from '../../domain/operator-views.ts';
import { formatTime } from '../../domain/time.ts';
import { ADMIN } from '../auth.ts';
import { type Route, route } from '../route.ts';
import { buyerId, ip, oneFieldOf, time } from '../schemas/fields.ts';
import { pageQueryBy, pageView, viewPage } from '../schemas/pages.ts';

function viewBan({ target, until, automatic }: ListedBan): BanView {
  return {
    id: Buffer.from(target).toString('base64url'),
    ...whoIs(target),
    expiresAt: until === FOR_EVER ? null : formatTime(until),
    automatic,
  };
}

export const banRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/sales/{sale}/bans',
    operationId: 'ban',
    summary: 'Ban a buyer or an IP address from ordering, or change when their ban ends',
    roles: ADMIN,
    body: z
      .strictObject({ buyerId: buyerId.optional(), ip: ip.optional(), expiresAt: time.nullish() })
      .refine((body) => (body.buyerId === undefined) !== (body.ip === undefined), 'takes either buyerId or ip')
      .meta({ ...oneFieldOf('buyerId', 'ip'), examples: [{ buyerId: 'u-17' }] }),
    status: 201,
    answer: banView,
    refusals: ['wrong_state'],
    async handle({ door, params, body }) {
      const ban = { target: targetOf(body), until: body.expiresAt ?? FOR_EVER };
      return (
        (await door.commands.onSale(params.sale, { kind: 'ban', ...ban })) ?? viewBan({ ...ban, automatic: false })
      );
    },
  }),
  route({
    method: 'get',
    path: '/v1/sales/{sale}/bans',
    operationId: 'listBans',
    summary: 'List the bans in force, those made by hand first',
    roles: ADMIN,
    query: pageQueryBy(BAN_CURSOR_PATTERN),
    answer: pageView(banView),
    handle: async ({ door, params, query }) =>
      (await door.sales.refuseUnknown(params.sale)) ??
      viewPage(await listAllBans(door.stores, params.sale, query), viewBan),
  }),
  route({
    method: 'delete',
    path: '/v1/sales/{sale}/bans/{ban}',
    operationId: 'liftBan',
    summary: 'Lift a ban',
    roles: ADMIN,
    answer: z.object({ lifted: z.literal(true) }),
    refusals: ['wrong_state'],
    handle: async ({ door, params }) =>
      (await liftBan(door.stores, door.commands, params.sale, params.ban)) ?? { lifted: true as const },
  }),
];
