-- Identifiers use the "C" collation: they are compared as bytes, which is also the fastest way to index them.
-- The tables that grow with every order have no foreign keys. They are written only under their sale's row lock,
-- and sales are never deleted.

CREATE TABLE settings (
  name  text PRIMARY KEY,
  value text NOT NULL
);

CREATE TABLE sales (
  id            text COLLATE "C" PRIMARY KEY,
  title         text,
  currency      text NOT NULL,
  starts_at     timestamptz(3),
  ends_at       timestamptz(3),
  hold_seconds  integer,
  paused        boolean NOT NULL DEFAULT false,
  limits        jsonb NOT NULL,
  phone_country text,
  rate_limits   jsonb NOT NULL,
  auto_ban      jsonb,
  challenge     boolean NOT NULL,
  packet        jsonb,
  shards        integer NOT NULL,
  rehearsal     boolean NOT NULL,
  remaining     bigint NOT NULL DEFAULT 0,
  end_announced boolean NOT NULL DEFAULT false,
  archived      boolean NOT NULL DEFAULT false,
  order_count   bigint NOT NULL DEFAULT 0,
  version       bigint NOT NULL DEFAULT 1,
  created_at    timestamptz(3) NOT NULL DEFAULT now(),
  changed_at    timestamptz(3) NOT NULL DEFAULT now(),
  CONSTRAINT sales_window CHECK (starts_at < ends_at),
  CONSTRAINT sales_never_overdrawn CHECK (remaining >= 0)
);
CREATE INDEX sales_created_at_id_idx ON sales (created_at, id);
CREATE INDEX sales_changed_at_idx ON sales (changed_at);
CREATE INDEX sales_ending_idx ON sales (ends_at) WHERE NOT end_announced;
CREATE INDEX sales_settling_idx ON sales (changed_at) WHERE end_announced AND NOT archived;
CREATE INDEX sales_live_idx ON sales (id) WHERE NOT archived;

CREATE TABLE items (
  sale_id     text COLLATE "C" NOT NULL REFERENCES sales ON UPDATE CASCADE ON DELETE RESTRICT,
  position    integer NOT NULL,
  sku         text COLLATE "C" NOT NULL,
  price       bigint NOT NULL,
  stock       integer NOT NULL,
  held        integer NOT NULL DEFAULT 0,
  confirmed   integer NOT NULL DEFAULT 0,
  written_off integer NOT NULL DEFAULT 0,
  PRIMARY KEY (sale_id, sku),
  CONSTRAINT items_not_negative CHECK (LEAST(price, held, confirmed, written_off) >= 0),
  CONSTRAINT items_never_oversold CHECK (held + confirmed + written_off <= stock)
);

CREATE TABLE orders (
  id             uuid PRIMARY KEY,
  sale_id        text COLLATE "C" NOT NULL,
  buyer_id       text COLLATE "C",
  status         text NOT NULL,
  lines          jsonb NOT NULL,
  amount         bigint NOT NULL,
  currency       text NOT NULL,
  expires_at     timestamptz(3),
  reason         text,
  payments       jsonb,
  written_off    boolean NOT NULL,
  metadata       json,
  subjects       text[] NOT NULL,
  request_hash   text NOT NULL,
  placed_version bigint NOT NULL,
  version        bigint NOT NULL,
  created_at     timestamptz(3) NOT NULL,
  CONSTRAINT orders_status CHECK (status IN ('held', 'confirmed', 'expired', 'cancelled', 'refunded', 'rejected')),
  CONSTRAINT orders_hold_lapses CHECK (status <> 'held' OR expires_at IS NOT NULL)
);
CREATE UNIQUE INDEX orders_sale_id_version_key ON orders (sale_id, version);
CREATE INDEX orders_sale_id_placed_version_idx ON orders (sale_id, placed_version);
CREATE INDEX orders_buyer_id_created_at_idx ON orders (buyer_id, created_at);
CREATE INDEX orders_lapsing_idx ON orders (expires_at) WHERE status = 'held';
CREATE INDEX orders_payments_idx ON orders USING gin (payments jsonb_path_ops) WHERE payments IS NOT NULL;
CREATE INDEX orders_refund_due_idx ON orders (sale_id, placed_version) WHERE payments @> '[{"state": "refund_due"}]';

-- `cap` is the limit that was in force when `units` last rose, so lowering a limit breaks no row.
CREATE TABLE tallies (
  sale_id text COLLATE "C" NOT NULL,
  subject text COLLATE "C" NOT NULL,
  units   bigint NOT NULL,
  cap     integer,
  PRIMARY KEY (sale_id, subject),
  CONSTRAINT tallies_within_limit CHECK (units >= 0 AND units <= COALESCE(cap, units))
);

CREATE TABLE totals (
  sale_id       text COLLATE "C" NOT NULL,
  subject       text COLLATE "C" NOT NULL,
  buyer_id      text,
  amount        bigint NOT NULL,
  orders        integer NOT NULL,
  first_version bigint NOT NULL,
  PRIMARY KEY (sale_id, subject)
);
CREATE INDEX totals_ranking_idx ON totals (sale_id, (-amount), first_version) WHERE orders > 0;

CREATE TABLE bans (
  sale_id text COLLATE "C" NOT NULL,
  target  text COLLATE "C" NOT NULL,
  until   timestamptz(3) NOT NULL,
  version bigint NOT NULL,
  PRIMARY KEY (sale_id, target)
);
CREATE INDEX bans_sale_id_version_idx ON bans (sale_id, version);

-- `due_at` is the next attempt of a pending event, and the last attempt of any other.
CREATE TABLE events (
  id            bigserial PRIMARY KEY,
  sale_id       text COLLATE "C" NOT NULL,
  order_id      uuid,
  type          text NOT NULL,
  snapshot      jsonb NOT NULL,
  created_at    timestamptz(3) NOT NULL,
  state         text NOT NULL DEFAULT 'pending',
  due_at        timestamptz(3) NOT NULL,
  attempts      integer NOT NULL DEFAULT 0,
  failing_since timestamptz(3),
  last_error    text
);
CREATE INDEX events_pending_idx ON events (due_at) WHERE state = 'pending';
CREATE INDEX events_finished_idx ON events (due_at) WHERE state IN ('delivered', 'rehearsal');
CREATE INDEX events_dead_idx ON events (id) WHERE state = 'dead';

CREATE TABLE actions (
  id              bigserial PRIMARY KEY,
  sale_id         text COLLATE "C" NOT NULL REFERENCES sales ON UPDATE CASCADE ON DELETE RESTRICT,
  kind            text NOT NULL,
  detail          jsonb NOT NULL,
  idempotency_key text,
  at              timestamptz(3) NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX actions_sale_id_idempotency_key_key ON actions (sale_id, idempotency_key);
CREATE INDEX actions_sale_id_id_idx ON actions (sale_id, id);

-- `content` is bytes, because what could not be stored is often not valid as Postgres text.
CREATE TABLE dead_letters (
  id         bigserial PRIMARY KEY,
  digest     text NOT NULL,
  sale_id    text COLLATE "C",
  order_id   uuid,
  cause      text NOT NULL,
  content    bytea,
  created_at timestamptz(3) NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX dead_letters_digest_key ON dead_letters (digest);
CREATE INDEX dead_letters_order_id_idx ON dead_letters (order_id);
