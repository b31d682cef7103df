package io.delaywheel.contract;

class MariaDbTest extends ServerContract {
    MariaDbTest() {
        super(TestDatabase.MARIADB);
    }
}
