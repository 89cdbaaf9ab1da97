// The strategies that keep stock and orders in Postgres. Every statement is prepared.
import pLimit from 'p-limit';
import type { Buy, Parts, Strategy } from './strategy.ts';

const IN_POSTGRES = { stockIn: 'postgres', ordersIn: 'postgres' } as const;

function takeWhere(name: string, condition: string): { name: string; text: string } {
  const text = `
    WITH taken AS (UPDATE stock SET units = units - 1, version = version + 1 WHERE sale = $1 AND ${condition} RETURNING sale)
    INSERT INTO placed SELECT sale, $2 FROM taken`;
  return { name, text };
}

export const pessimistic: Strategy = {
  name: 'Postgres, SELECT FOR UPDATE',
  ...IN_POSTGRES,
  open({ pool }: Parts): Buy {
    const take = takeWhere('take', 'true');
    return async (sale, buyer) => {
      const client = await pool.connect();
      try {
        await client.query('BEGIN');
        const { rows } = await client.query(
          { name: 'lock', text: 'SELECT units FROM stock WHERE sale = $1 FOR UPDATE' },
          [sale],
        );
        if (rows[0].units > 0) await client.query(take, [sale, buyer]);
        await client.query('COMMIT');
        return rows[0].units > 0 ? 'ordered' : 'sold_out';
      } finally {
        client.release();
      }
    };
  },
};

export const optimistic: Strategy = {
  name: 'Postgres, optimistic version',
  ...IN_POSTGRES,
  open({ pool }: Parts): Buy {
    const [inTurn, take] = [pLimit(1), takeWhere('take', 'version = $3')];
    return (sale, buyer) =>
      inTurn(async () => {
        for (let attempt = 0; attempt < 20; attempt++) {
          const { rows } = await pool.query(
            { name: 'read', text: 'SELECT units, version FROM stock WHERE sale = $1' },
            [sale],
          );
          if (rows[0].units <= 0) return 'sold_out';
          if ((await pool.query(take, [sale, buyer, rows[0].version])).rowCount) return 'ordered';
        }
        return 'busy';
      });
  },
};

export const atomic: Strategy = {
  name: 'Postgres, one atomic statement',
  ...IN_POSTGRES,
  open({ pool }: Parts): Buy {
    const take = takeWhere('take', 'units > 0');
    return async (sale, buyer) => ((await pool.query(take, [sale, buyer])).rowCount ? 'ordered' : 'sold_out');
  },
};
