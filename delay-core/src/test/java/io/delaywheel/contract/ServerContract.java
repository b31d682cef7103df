package io.delaywheel.contract;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The contract, with what only a database server can do. */
@Tag("ci")
abstract class ServerContract extends StoreContract {
    ServerContract(TestDatabase database) {
        super(database);
    }

    @Nested
    class Freezes extends FreezeCases {
        Freezes() {
            super(tested);
        }
    }
}
