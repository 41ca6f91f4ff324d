CREATE TABLE customer (id bigint PRIMARY KEY, email text NOT NULL, name text NOT NULL);
CREATE INDEX customer_email ON customer (email);
COPY customer FROM stdin (FORMAT csv);
1,ada@example.org,Ada
2,alan@example.org,Alan
\.
