package dev.seawall.spring.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementKindTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (SELECT 1) UNION (SELECT 2)                          | READ
            /* update */ select 1 for update                     | READ
            with a as (select updated from t) select * from a    | READ
            with a as (delete from t returning id) select 1      | OTHER
            Update t set a = 1                                   | CHANGE
            {call settle(?)}                                     | OTHER
            begin settle(); end;                                 | OTHER
            BEGIN                                                | BEGIN
            begin;                                               | BEGIN
            begin isolation level repeatable read                | BEGIN
            start transaction with consistent snapshot           | BEGIN
            start replica                                        | OTHER
            commit work                                          | COMMIT
            rollback                                             | ROLLBACK
            ROLLBACK TO SAVEPOINT a                              | ROLLBACK_TO_SAVEPOINT
            set autocommit = 0                                   | SET
            /* never closed                                      | OTHER
            """)
    void aStatementIsJudgedByItsFirstWords(String text, StatementKind kind) {
        assertThat(StatementKind.of(text)).isEqualTo(kind);
    }

    @Test
    void anyNumberOfCommentsMayComeFirst() {
        assertThat(StatementKind.of("-- select\n/* select */ ".repeat(100_000) + "delete from t"))
                .isEqualTo(StatementKind.CHANGE);
    }
}
