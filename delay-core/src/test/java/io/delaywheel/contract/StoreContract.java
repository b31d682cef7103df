package io.delaywheel.contract;

import org.junit.jupiter.api.Nested;

/** What a wheel must do on every database. */
abstract class StoreContract {
    final TestDatabase tested;

    StoreContract(TestDatabase database) {
        this.tested = database;
    }

    @Nested
    class Deliveries extends DeliveryCases {
        Deliveries() {
            super(tested);
        }
    }

    @Nested
    class Failures extends FailureCases {
        Failures() {
            super(tested);
        }
    }

    @Nested
    class ManyDestinations extends ManyDestinationsCases {
        ManyDestinations() {
            super(tested);
        }
    }

    @Nested
    class Cancels extends CancelCases {
        Cancels() {
            super(tested);
        }
    }

    @Nested
    class Names extends NameCases {
        Names() {
            super(tested);
        }
    }

    @Nested
    class BulkNames extends BulkNameCases {
        BulkNames() {
            super(tested);
        }
    }

    @Nested
    class Debounces extends DebounceCases {
        Debounces() {
            super(tested);
        }
    }

    @Nested
    class Series extends SeriesCases {
        Series() {
            super(tested);
        }
    }

    @Nested
    class SeriesChanges extends SeriesChangeCases {
        SeriesChanges() {
            super(tested);
        }
    }

    @Nested
    class SeriesReplacements extends SeriesReplaceCases {
        SeriesReplacements() {
            super(tested);
        }
    }

    @Nested
    class SeriesFaults extends SeriesFaultCases {
        SeriesFaults() {
            super(tested);
        }
    }

    @Nested
    class SeriesModelled extends SeriesModelCases {
        SeriesModelled() {
            super(tested);
        }
    }

    @Nested
    class Spreads extends SpreadCases {
        Spreads() {
            super(tested);
        }
    }

    @Nested
    class Transactions extends TransactionCases {
        Transactions() {
            super(tested);
        }
    }

    @Nested
    class Pools extends PoolCases {
        Pools() {
            super(tested);
        }
    }

    @Nested
    class Flow extends FlowCases {
        Flow() {
            super(tested);
        }
    }

    @Nested
    class Leases extends LeaseCases {
        Leases() {
            super(tested);
        }
    }

    @Nested
    class Inspections extends InspectionCases {
        Inspections() {
            super(tested);
        }
    }

    @Nested
    class InspectionsOfDestinations extends DestinationInspectionCases {
        InspectionsOfDestinations() {
            super(tested);
        }
    }

    @Nested
    class Histories extends HistoryCases {
        Histories() {
            super(tested);
        }
    }

    @Nested
    class Bulk extends BulkCases {
        Bulk() {
            super(tested);
        }
    }

    @Nested
    class Overdue extends OverdueCases {
        Overdue() {
            super(tested);
        }
    }

    @Nested
    class Checkpoints extends CheckpointCases {
        Checkpoints() {
            super(tested);
        }
    }

    @Nested
    class Live extends LiveCases {
        Live() {
            super(tested);
        }
    }

    @Nested
    class SetUp extends SetUpCases {
        SetUp() {
            super(tested);
        }
    }

    @Nested
    class Upgrades extends UpgradeCases {
        Upgrades() {
            super(tested);
        }
    }

    @Nested
    class Dumps extends DumpCases {
        Dumps() {
            super(tested);
        }
    }

    @Nested
    class Modelled extends ModelCases {
        Modelled() {
            super(tested);
        }
    }
}
