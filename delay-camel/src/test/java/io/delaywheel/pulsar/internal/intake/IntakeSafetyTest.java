package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.IntakeStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each message is either shown to consumers or stored in the wheel: never both, and never neither. */
@Tag("ci")
class IntakeSafetyTest {

    private final Rig rig = new Rig(Rig.filteredBroker());
    private final Destination topic = Destination.of(rig.topic);

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    @Test
    void aTopicWithNoIntakeIsLeftAlone() throws Exception {
        Consumer<String> watcher = rig.watch("app");
        rig.sendForLater("later");
        assertThat(rig.shown(watcher)).containsExactly("later");
    }

    @Test
    void entriesOlderThanTheIntakeSubscriptionStayWithPulsar() throws Exception {
        rig.watch("lagging").close();
        rig.sendForLater("older");
        rig.start();
        MessageId newer = rig.sendForLater("newer");
        rig.awaitIntake();

        assertThat(rig.shown(rig.watch("lagging"))).containsExactly("older");
        assertThat(rig.isStored(newer)).isTrue();
        assertThat(rig.stored).hasValue(1);
    }

    @Test
    void messagesWaitForAnIntakeThatIsDownAcrossReloads() throws Exception {
        rig.start().close();
        Consumer<String> watcher = rig.watch("app");
        MessageId first = rig.sendForLater("first");
        assertThat(rig.shown(watcher)).isEmpty();
        rig.admin.topics().unload(rig.topic);
        MessageId second = rig.sendForLater("second");
        assertThat(rig.shown(watcher)).isEmpty();
        rig.admin.topics().updateSubscriptionProperties(rig.topic, FilteredTopic.SUBSCRIPTION, Map.of("owner", "ops"));
        rig.admin.topics().unload(rig.topic);

        rig.start();
        rig.makeDue(first);
        assertThat(Rig.next(watcher).getValue()).isEqualTo("first");
        rig.makeDue(second);
        assertThat(Rig.next(watcher).getValue()).isEqualTo("second");
    }

    @Test
    void aChangedThresholdLeavesEarlierVerdictsAsTheyWere() throws Exception {
        rig.watch("lagging").close();
        Consumer<String> watcher = rig.watch("app");
        Intake intake = rig.start(settings -> settings.topic(topic).threshold(Duration.ofMinutes(30)));
        rig.send("short under 30m", Duration.ofMinutes(10));
        assertThat(rig.shown(watcher)).containsExactly("short under 30m");
        intake.close();
        MessageId hiddenWhileDown = rig.sendForLater("long under 30m");
        assertThat(rig.shown(watcher)).isEmpty();

        intake = rig.start(settings -> settings.topic(topic).threshold(Duration.ofHours(2)));
        rig.sendForLater("short under 2h");
        rig.awaitIntake();
        intake.close();
        rig.start(settings -> settings.topic(topic).threshold(Duration.ofMinutes(1)));
        MessageId last = rig.send("long under 1m", Duration.ofMinutes(10));
        rig.awaitIntake();
        assertThat(rig.shown(watcher)).containsExactly("short under 2h");
        rig.admin.topics().unload(rig.topic);

        assertThat(rig.shown(rig.watch("lagging"))).containsExactly("short under 30m", "short under 2h");
        assertThat(List.of(hiddenWhileDown, last)).allMatch(rig::isStored);
        assertThat(rig.stored).hasValue(2);
    }

    @Test
    void switchingOnAndOffUnderLoadGivesEachMessageOneOwner() throws Exception {
        rig.watch("lagging").close();
        Consumer<String> watcher = rig.client
                .newConsumer(Schema.STRING)
                .topic(rig.topic)
                .subscriptionName("app")
                .receiverQueueSize(1_000_000)
                .subscribe();
        Producer<String> producer = rig.producer();
        List<CompletableFuture<MessageId>> sends = new CopyOnWriteArrayList<>();
        AtomicBoolean sending = new AtomicBoolean(true);
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
            while (sending.get()) {
                List<CompletableFuture<MessageId>> burst = new ArrayList<>();
                for (int i = 0; i < 4; i++) {
                    burst.add(producer.newMessage()
                            .value(Integer.toString(sends.size() + i))
                            .deliverAfter(1, HOURS)
                            .sendAsync());
                }
                burst.forEach(CompletableFuture::join);
                sends.addAll(burst);
            }
        });
        for (int round = 0; round < 6; round++) {
            boolean on = round % 2 == 0;
            Intake intake = rig.start(settings -> on ? settings.topic(topic) : settings.release(topic));
            int sent = sends.size();
            eventually().until(() -> sends.size() > sent + 40);
            intake.close();
        }
        sending.set(false);
        load.get();
        rig.start();
        rig.awaitIntake();

        List<String> notStored = new ArrayList<>();
        for (int i = 0; i < sends.size(); i++) {
            if (!rig.isStored(sends.get(i).get())) {
                notStored.add(Integer.toString(i));
            }
        }
        assertThat(notStored).hasSizeBetween(100, sends.size() - 100);
        assertThat(rig.shown(watcher)).isEqualTo(notStored);
        rig.admin.topics().unload(rig.topic);
        assertThat(rig.shown(rig.watch("lagging"))).isEqualTo(notStored);
    }

    @Test
    void aReleaseEndsWhenEverySubscriptionHasPassedTheLastHiddenMessage() throws Exception {
        rig.watch("lagging").close();
        rig.start().close();
        Consumer<String> watcher = rig.watch("app");
        MessageId hidden = rig.sendForLater("hidden");
        assertThat(rig.shown(watcher)).isEmpty();

        Intake releasing = rig.start(settings -> settings.release(topic));
        rig.sendForLater("after");
        eventually().until(() -> releasing.statuses().get(0).reason().endsWith("lagging"));
        assertThat(rig.isStored(hidden)).isTrue();
        assertThat(rig.shown(rig.watch("lagging"))).containsExactly("after");
        Rig.awaitState(releasing, IntakeState.RELEASED);

        releasing.close();
        rig.admin.topics().deleteSubscription(rig.topic, FilteredTopic.SUBSCRIPTION);
        rig.sendForLater("with no intake");
        rig.start();
        MessageId again = rig.sendForLater("on again");
        assertThat(rig.shown(watcher)).containsExactly("after", "with no intake");
        rig.awaitIntake();
        assertThat(rig.isStored(again)).isTrue();
        assertThat(rig.stored).hasValue(2);
    }

    @Test
    void aPartitionWhoseFilterHasNotSpokenIsNotTakenForReleased() throws Exception {
        rig.admin.topics().createPartitionedTopic(rig.topic, 2);
        Intake intake = rig.start(settings -> settings.release(topic));
        rig.producer().send("to one partition");

        eventually()
                .untilAsserted(() -> assertThat(intake.statuses())
                        .extracting(IntakeStatus::state)
                        .containsExactlyInAnyOrder(IntakeState.RELEASED, IntakeState.WAITING));
    }

    @Test
    void anotherProgramOnTheIntakeSubscriptionGetsNoHiddenMessage() throws Exception {
        rig.start().close();
        Consumer<String> stranger = rig.subscribe(FilteredTopic.SUBSCRIPTION, SubscriptionType.Failover);
        MessageId hidden = rig.sendForLater("hidden");

        eventually().until(() -> rig.stats(FilteredTopic.SUBSCRIPTION).getFilterRescheduledMsgCount() > 0);
        assertThat(rig.stats(FilteredTopic.SUBSCRIPTION).getMsgOutCounter()).isZero();
        stranger.close();
        rig.start();
        eventually().until(() -> rig.isStored(hidden));
    }

    @Test
    void aReaderAndARewoundSubscriptionGetTheCopyAlone() throws Exception {
        rig.start();
        Consumer<String> watcher = rig.watch("app");
        rig.watch("keeps the entries").close();
        rig.makeDue(rig.sendForLater("later"));
        MessageId copy = Rig.next(watcher).getMessageId();

        watcher.seek(MessageId.earliest);
        Reader<String> reader = rig.client
                .newReader(Schema.STRING)
                .topic(rig.topic)
                .startMessageId(MessageId.earliest)
                .create();

        assertThat(rig.shown(watcher)).containsExactly("later");
        assertThat(reader.readNext(60, SECONDS).getMessageId()).isEqualTo(copy);
    }
}
