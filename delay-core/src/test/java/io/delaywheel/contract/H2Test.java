package io.delaywheel.contract;

class H2Test extends StoreContract {
    H2Test() {
        super(TestDatabase.H2);
    }
}
