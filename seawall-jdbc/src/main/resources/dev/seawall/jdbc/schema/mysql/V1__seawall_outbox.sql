-- Invalidations that Redis has yet to confirm. Times are milliseconds since 1970 on the database's clock.
CREATE TABLE IF NOT EXISTS seawall_outbox (
    id        BIGINT       NOT NULL PRIMARY KEY,
    format    SMALLINT     NOT NULL,
    namespace VARCHAR(200) NOT NULL,
    kind      VARCHAR(5)   NOT NULL,
    name      VARCHAR(200) NOT NULL,
    key_text  VARCHAR(128),
    stored_at BIGINT       NOT NULL,
    due_at    BIGINT       NOT NULL,
    INDEX seawall_outbox_due (namespace, due_at)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
