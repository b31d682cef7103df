package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A broker that gains the filter, loses it or dies. A namespace's policy switches the filter here. */
@Tag("ci")
class IntakeBrokerChangeTest {

    private static LocalBroker broker;

    private final Rig rig = new Rig(broker);

    @BeforeAll
    static void startBroker() {
        broker = Rig.quick(EntryFilters.brokerWith(""))
                .setting("allowOverrideEntryFilters", true)
                .setting("additionalSystemCursorNames", FilteredTopic.SUBSCRIPTION)
                .start();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    private void installFilter() throws Exception {
        rig.admin
                .namespaces()
                .setNamespaceEntryFilters(
                        rig.namespace, new org.apache.pulsar.common.policies.data.EntryFilters("delaywheel"));
    }

    @Test
    void nothingIsStoredWithoutTheFilterAndWhatWasShownThenStaysWithPulsar() throws Exception {
        Consumer<String> watcher = rig.watch("app");
        Intake intake = rig.start();
        rig.sendForLater("unfiltered");
        assertThat(rig.shown(watcher)).containsExactly("unfiltered");
        assertThat(Rig.awaitState(intake, IntakeState.NO_FILTER).reason()).contains("entryFilterNames", "every broker");
        eventually().until(() -> rig.stats("app").getMsgBacklog() == 0);

        installFilter();
        rig.admin.topics().unload(rig.topic);
        MessageId filtered = rig.sendForLater("filtered");

        assertThat(rig.shown(watcher)).isEmpty();
        rig.awaitIntake();
        assertThat(rig.isStored(filtered)).isTrue();
        assertThat(rig.stored).hasValue(1);
    }

    @Test
    void intakeStopsStoringWhenItsTopicLosesTheFilter() throws Exception {
        installFilter();
        Intake intake = rig.start();
        rig.sendForLater("filtered");
        rig.awaitIntake();

        rig.admin.namespaces().removeNamespaceEntryFilters(rig.namespace);
        rig.admin.topics().unload(rig.topic);
        rig.sendForLater("unfiltered");

        Rig.awaitState(intake, IntakeState.NO_FILTER);
        assertThat(rig.stored).hasValue(1);
        assertThat(rig.stats(FilteredTopic.SUBSCRIPTION).getMsgBacklog()).isEqualTo(1);
    }

    @Test
    void aMessageOutlivesTheTtlWhereTheBrokerExemptsIntakeFromIt() throws Exception {
        installFilter();
        rig.admin.namespaces().setNamespaceMessageTTL(rig.namespace, 86_400);
        rig.start().close();
        rig.watch("lagging").close();
        Consumer<String> watcher = rig.watch("app");
        MessageId id = rig.sendForLater("later");
        assertThat(rig.shown(watcher)).isEmpty();

        // Each change of the policy makes the broker look for expired messages.
        AtomicInteger changes = new AtomicInteger();
        eventually().pollInterval(Duration.ofMillis(300)).until(() -> {
            rig.admin.namespaces().setNamespaceMessageTTL(rig.namespace, 1 + changes.incrementAndGet() % 2);
            return rig.stats("lagging").getTotalMsgExpired() > 0;
        });
        rig.start();

        eventually().until(() -> rig.isStored(id));
    }

    @Test
    void aMessageHiddenJustBeforeTheBrokerIsKilledReachesTheWheel() throws Exception {
        installFilter();
        rig.start().close();
        rig.watch("lagging").close();
        Consumer<String> watcher = rig.watch("app");
        MessageId hidden = rig.sendForLater("hidden");
        assertThat(rig.shown(watcher)).isEmpty();

        broker.kill();
        broker.start();

        rig.start();
        eventually().until(() -> rig.isStored(hidden));
        assertThat(rig.shown(rig.watch("lagging"))).isEmpty();
    }
}
