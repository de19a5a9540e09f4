CREATE TABLE products (
    id text PRIMARY KEY,
    name text NOT NULL,
    picture text NOT NULL,
    category text NOT NULL,
    list_cents integer NOT NULL,
    stock integer NOT NULL
);

INSERT INTO products VALUES
    ('OLJCESPC7Z', 'Starter refractor, 60 mm', 'NationalParkFoundationExplorascope.jpg', 'telescopes', 10400, 140),
    ('66VCHSJNUP', 'Guided refractor, 80 mm', 'StarsenseExplorer.jpg', 'telescopes', 34500, 62),
    ('1YMWWN1N4O', 'Travel solar scope', 'EclipsmartTravelRefractorTelescope.jpg', 'travel', 12800, 85),
    ('L9ECAV7KIM', 'Optics cleaning set', 'LensCleaningKit.jpg', 'accessories', 2300, 900),
    ('2ZYFJ3GM2N', 'Binoculars, 8x42', 'RoofBinoculars.jpg', 'binoculars', 21400, 77),
    ('0PUK6V6EV0', 'Planetary camera', 'SolarSystemColorImager.jpg', 'accessories', 17900, 41),
    ('LS4PSXUNUM', 'Night-vision torch', 'RedFlashlight.jpg', 'accessories', 5400, 310),
    ('9SIQT8TOJO', 'Astrograph tube', 'OpticalTubeAssembly.jpg', 'assembly', 355000, 4),
    ('6E92ZMYYFZ', 'Solar filter, 200 mm', 'SolarFilter.jpg', 'accessories', 7100, 220),
    ('HQTGWGPNH4', 'A history of comets', 'TheCometBook.jpg', 'books', 1200, 58);

CREATE TABLE price_history (product_id text NOT NULL, seen_at timestamptz NOT NULL, cents integer NOT NULL);

INSERT INTO price_history
SELECT id, now() - step * interval '15 minutes', list_cents * (90 + step * 7 % 21) / 100
FROM products, generate_series(1, 6000) AS step
ORDER BY id;

CREATE INDEX ON price_history (product_id);

CREATE TABLE counters (name text PRIMARY KEY, value bigint NOT NULL);

INSERT INTO counters VALUES ('orders', 480000);

CREATE TABLE payments (
    order_id text PRIMARY KEY,
    cents bigint NOT NULL,
    currency text NOT NULL,
    authorization_code text,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE ledger (
    order_id text PRIMARY KEY,
    cents bigint NOT NULL,
    currency text NOT NULL,
    booked_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE flags (name text PRIMARY KEY, value text NOT NULL);

ANALYZE products, price_history;
