package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.spi.Adoption.Position;
import java.util.HashMap;
import java.util.Map;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;

/**
 * A business topic, whose broker runs {@code delay-broker-filter}.
 *
 * <p>The filter alone decides which entries are intake's, so the two cannot disagree. Ahead of those entries it sends a
 * notice over the same connection. An entry that no notice vouches for came from a broker that also shows it to
 * consumers, and storing it would deliver it twice.
 */
public final class FilteredTopic implements IntakeTopic {

    static final String SUBSCRIPTION = "delaywheel-intake";

    private static final long NOTICE_LEDGER = Long.MAX_VALUE;

    private final Map<String, String> wish;
    private final StateReporter reporter;
    private final AdoptedIdPruner pruner;
    private final Map<String, Voucher> vouchers = new HashMap<>();

    private record Voucher(Object connection, Position upTo) {}

    /** @param rule {@code off}, or the threshold in milliseconds and the size limit in bytes with a comma between */
    public FilteredTopic(String rule, long sinceMillis, StateReporter reporter, AdoptedIdPruner pruner) {
        wish = Map.of("delaywheel.rule", rule, "delaywheel.since", Long.toString(sinceMillis));
        this.reporter = reporter;
        this.pruner = pruner;
    }

    @Override
    public ConsumerBuilder<byte[]> configure(ConsumerBuilder<byte[]> consumer) {
        return consumer.subscriptionName(SUBSCRIPTION)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Latest)
                .subscriptionProperties(wish)
                .properties(wish);
    }

    @Override
    public IntakeState initialState() {
        return IntakeState.WAITING;
    }

    /** The same partition, since each client language maps keys to partitions in its own way. */
    @Override
    public Destination destination(String partition) {
        return new Destination(partition);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void sort(Message<byte[]> message, IntakeBatch batch) {
        String partition = message.getTopicName();
        Position position = Positions.of(message);
        if (position.ledger() == NOTICE_LEDGER) {
            vouchers.put(
                    partition, new Voucher(ClientInsides.connection(message), parse(message.getProperty("vouched"))));
            pruner.passed(partition, parse(message.getProperty("durable")));
            reporter.partitionIs(
                    partition, IntakeState.valueOf(message.getProperty("state")), message.getProperty("reason"));
            return;
        }
        Voucher voucher = vouchers.get(partition);
        if (voucher != null
                && voucher.connection() == ClientInsides.connection(message)
                && Positions.ORDER.compare(position, voucher.upTo()) <= 0
                && ClientInsides.entry(message).deliverAtMs().isPresent()) {
            batch.store(message);
            return;
        }
        // A broker that gains the filter drops the connection, and then sends these entries again.
        vouchers.remove(partition);
        reporter.partitionIs(
                partition,
                IntakeState.NO_FILTER,
                "Its broker does not run the filter, so nothing is stored and the backlog of " + SUBSCRIPTION
                        + " grows. Put delay-broker-filter's .nar in entryFiltersDirectory and set"
                        + " entryFilterNames=delaywheel on every broker, or use an inbox.");
    }

    private static Position parse(String position) {
        int colon = position.indexOf(':');
        return new Position(
                Long.parseLong(position.substring(0, colon)), Long.parseLong(position.substring(colon + 1)));
    }
}
