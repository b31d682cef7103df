package io.delaywheel.contract;

class MySqlTest extends ServerContract {
    MySqlTest() {
        super(TestDatabase.MYSQL);
    }
}
