package io.delaywheel.pulsar.internal.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.SubscriptionType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The filter on the oldest broker that it supports. */
@Tag("ci")
class IntakeOnLtsBrokerTest {

    private static final String VERSION = "4.0.7";

    private static LocalBroker broker;

    private final Rig rig = new Rig(broker);

    @BeforeAll
    static void startBroker() {
        broker = Rig.quick(EntryFilters.brokerWith("delaywheel"))
                .version(VERSION)
                .setting("additionalSystemCursorNames", FilteredTopic.SUBSCRIPTION)
                .start();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void theBrokerIsOfThatVersion() throws Exception {
        assertThat(rig.admin.brokers().getVersion()).isEqualTo(VERSION);
    }

    @ParameterizedTest
    @EnumSource
    void aDelayedMessageIsHiddenUntilItsCopyIsDue(SubscriptionType type) throws Exception {
        Consumer<String> consumer = rig.subscribe("app", type);
        rig.start();
        MessageId id = rig.sendForLater("later");
        rig.producer().send("now");
        assertThat(rig.shown(consumer)).containsExactly("now");

        rig.makeDue(id);

        Message<String> copy = Rig.next(consumer);
        assertThat(copy.getValue()).isEqualTo("later");
        assertThat(OriginalId.of(copy)).isEqualTo(id);
    }

    @Test
    void aHiddenMessageStaysHiddenAcrossAnUnload() throws Exception {
        rig.start().close();
        rig.watch("lagging").close();
        Consumer<String> watcher = rig.watch("app");
        MessageId id = rig.sendForLater("later");
        assertThat(rig.shown(watcher)).isEmpty();

        rig.admin.topics().unload(rig.topic);

        assertThat(rig.shown(rig.watch("lagging"))).isEmpty();
        rig.start();
        Rig.eventually().until(() -> rig.isStored(id));
    }

    @Test
    void aSubscriptionExpiryIsRefusedSinceThisBrokerExemptsNoCursorFromIt() throws Exception {
        Consumer<String> watcher = rig.watch("app");
        Intake intake = rig.start();
        rig.producer().send("now");
        Rig.awaitState(intake, IntakeState.ACTIVE);

        rig.admin.namespaces().setSubscriptionExpirationTime(rig.namespace, 60);

        assertThat(Rig.awaitState(intake, IntakeState.REFUSED).reason()).contains("subscription expiry");
        rig.sendForLater("later");
        assertThat(rig.shown(watcher)).containsExactly("now", "later");
    }
}
