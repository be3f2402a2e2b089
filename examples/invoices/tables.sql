CREATE TABLE purchase_orders (id text PRIMARY KEY);
INSERT INTO purchase_orders SELECT 'PO-' || n FROM generate_series(100, 149) n;

CREATE TABLE invoices (
    supplier text,
    number varchar(20),
    purchase_order text NOT NULL REFERENCES purchase_orders,
    issued date NOT NULL,
    currency char(3) NOT NULL,
    net numeric(12, 2) NOT NULL,
    tax numeric(12, 2) NOT NULL,
    total numeric(12, 2) NOT NULL,
    PRIMARY KEY (supplier, number)
);
