package io.delaywheel.contract;

class PostgreSqlTest extends ServerContract {
    PostgreSqlTest() {
        super(TestDatabase.POSTGRESQL);
    }
}
