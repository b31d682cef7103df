package io.delaywheel.broker;

import org.apache.bookkeeper.mledger.Entry;
import org.apache.pulsar.broker.service.Consumer;
import org.apache.pulsar.broker.service.persistent.PersistentSubscription;
import org.apache.pulsar.broker.service.persistent.PersistentTopic;
import org.apache.pulsar.broker.service.plugin.EntryFilter;
import org.apache.pulsar.broker.service.plugin.FilterContext;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.compaction.Compactor;
import org.jspecify.annotations.Nullable;

/**
 * Gives each entry of a topic either to intake or to the topic's other subscriptions.
 *
 * <p>Both sides get their answer from {@link TopicGate#judge}, so they cannot disagree. Intake has no rule of its own:
 * it stores what this filter lets through to it, and a {@link Session} tells it that the filter did so.
 */
public final class DelayFilter implements EntryFilter {

    @Override
    public FilterResult filterEntry(Entry entry, FilterContext context) {
        MessageMetadata metadata = context.getMsgMetadata();
        if (!(context.getSubscription() instanceof PersistentSubscription subscription)) {
            return FilterResult.ACCEPT;
        }
        if (TopicGate.isIntake(subscription)) {
            return forIntake(entry, metadata, subscription, context.getConsumer());
        }
        // A compaction never ends if it misses the topic's last entry.
        if (!isDelayed(metadata) || subscription.getName().equals(Compactor.COMPACTION_SUBSCRIPTION)) {
            return FilterResult.ACCEPT;
        }
        return gate(subscription).judge(entry, metadata) == Verdict.WHEEL ? FilterResult.REJECT : FilterResult.ACCEPT;
    }

    /** @param consumer null when an operator analyses the backlog */
    private static FilterResult forIntake(
            Entry entry, MessageMetadata metadata, PersistentSubscription subscription, @Nullable Consumer consumer) {
        TopicGate gate = gate(subscription);
        gate.meet(subscription);
        return switch (isDelayed(metadata) ? gate.judge(entry, metadata) : Verdict.PULSAR) {
            case PULSAR -> FilterResult.REJECT;
            case UNSETTLED -> FilterResult.RESCHEDULE;
            // Any other program on this subscription would acknowledge the message without storing it.
            case WHEEL ->
                consumer == null || gate.vouch(consumer, entry.getPosition())
                        ? FilterResult.ACCEPT
                        : FilterResult.RESCHEDULE;
        };
    }

    private static boolean isDelayed(@Nullable MessageMetadata metadata) {
        return metadata != null && metadata.hasDeliverAtTime();
    }

    private static TopicGate gate(PersistentSubscription subscription) {
        return Gates.of((PersistentTopic) subscription.getTopic());
    }

    /** Does nothing: the broker closes and replaces instances while their topics live on. */
    @Override
    public void close() {}
}
