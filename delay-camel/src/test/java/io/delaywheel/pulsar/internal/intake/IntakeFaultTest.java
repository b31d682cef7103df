package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.intake.TestIntakes.withGrace;
import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeListener;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.IntakeStatus;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Adoption;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.schema.SchemaInfoProvider;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.dao.DataAccessResourceFailureException;

/** Failures of intake and of the database. */
@Tag("ci")
class IntakeFaultTest {

    private final Rig rig = new Rig(
            Rig.filteredBroker(),
            EngineSettings.builder().maxMessageBytes(10_000).build());
    private final Destination topic = Destination.of(rig.topic);

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    @Test
    void killingIntakeInMidBatchLosesNothingAndDoublesNothing(@TempDir Path directory) throws Exception {
        rig.start().close();
        Consumer<String> watcher = rig.watch("app");
        List<MessageId> ids = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            values.add("order " + i);
            ids.add(rig.sendForLater("order " + i));
        }

        dieInAnotherProcess(directory.resolve("log"));
        assertThat(ids.stream().filter(rig::isStored).count()).isBetween(2L, 40L);
        rig.start();
        rig.awaitIntake();

        assertThat(rig.repeated).hasPositiveValue();
        ids.forEach(rig::makeDue);
        eventually().until(() -> ids.stream().noneMatch(rig::isStored));
        assertThat(rig.shown(watcher)).containsExactlyInAnyOrderElementsOf(values);
    }

    private void dieInAnotherProcess(Path log) throws Exception {
        // H2 reads this once, so the build sets it for every test. It keeps the server on loopback.
        assertThat(System.getProperty("h2.bindAddress")).isEqualTo("127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DyingIntake.class.getName(),
                        rig.broker.serviceUrl(),
                        "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + rig.database,
                        rig.topic)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor()).as(Files.readString(log)).isEqualTo(DyingIntake.EXIT_CODE);
        } finally {
            process.destroyForcibly();
            server.stop();
        }
    }

    @Test
    void nothingIsAcknowledgedWhileTheDatabaseIsDown() throws Exception {
        AtomicBoolean down = new AtomicBoolean(true);
        AtomicInteger attempts = new AtomicInteger();
        Adopter flaky = rig.intercepting("adopt", (args, adopt) -> {
            attempts.incrementAndGet();
            if (down.get()) {
                throw new DataAccessResourceFailureException("no connection");
            }
            return adopt.getAsInt();
        });
        List<IntakeStatus> heard = new CopyOnWriteArrayList<>();
        Intake intake = rig.start(
                flaky,
                settings -> settings.topic(topic).listener(new IntakeListener() {
                    @Override
                    public void changed(IntakeStatus status) {
                        heard.add(status);
                        throw new IllegalStateException("a faulty listener");
                    }
                }));
        MessageId id = rig.sendForLater("later");

        eventually().until(() -> attempts.get() >= 2);
        assertThat(rig.stats(FilteredTopic.SUBSCRIPTION).getMsgBacklog()).isEqualTo(1);
        assertThat(heard)
                .anyMatch(status ->
                        status.state() == IntakeState.FAILING && status.reason().contains("no connection"));
        down.set(false);
        rig.awaitIntake();
        assertThat(rig.isStored(id)).isTrue();
        Rig.awaitState(intake, IntakeState.ACTIVE);
    }

    @Test
    void aMessageCancelledBetweenTwoArrivalsStaysCancelledAndIsThenForgotten() throws Exception {
        List<CancelOutcome> cancels = new CopyOnWriteArrayList<>();
        List<Adoption> adopted = new CopyOnWriteArrayList<>();
        Adopter losingTheFirstAnswer = rig.intercepting("adopt", (args, adopt) -> {
            int stored = adopt.getAsInt();
            if (cancels.isEmpty()) {
                adopted.add((Adoption) ((List<?>) args[1]).get(0));
                cancels.add(rig.engine.scheduler().cancel(adopted.get(0).id()));
                throw new DataAccessResourceFailureException("the commit's answer was lost");
            }
            return stored;
        });
        AtomicInteger forgotten = new AtomicInteger();
        Adopter counting = Rig.intercepting(losingTheFirstAnswer, "forget", (args, forget) -> {
            int count = forget.getAsInt();
            forgotten.addAndGet(count);
            return count;
        });
        rig.start(counting, settings -> withGrace(settings.topic(topic), Duration.ZERO));
        MessageId id = rig.sendForLater("later");

        eventually().until(() -> forgotten.get() == 1);
        assertThat(cancels).containsExactly(CancelOutcome.CANCELLED);
        assertThat(rig.repeated).hasValue(1);
        assertThat(rig.isStored(id)).isFalse();
    }

    @Test
    void nothingIsForgottenBeyondAnEntryThatHoldsTheCursorBack() throws Exception {
        rig.start().close();
        Consumer<String> watcher = rig.watch("app");
        MessageIdAdv stuck = (MessageIdAdv) rig.sendForLater("x".repeat(20_000));
        MessageId next = rig.sendForLater("next");
        assertThat(rig.shown(watcher)).isEmpty();
        rig.admin.topics().terminateTopic(rig.topic);
        List<Adoption.Position> forgotten = new CopyOnWriteArrayList<>();
        Adopter recording = rig.intercepting("forget", (args, forget) -> {
            forgotten.add((Adoption.Position) args[1]);
            return forget.getAsInt();
        });

        Intake intake = rig.start(recording, settings -> withGrace(settings.topic(topic), Duration.ZERO));
        eventually()
                .until(() -> rig.isStored(next)
                        && rig.stats(FilteredTopic.SUBSCRIPTION).getMsgBacklog() == 1);
        assertThat(intake.statuses().get(0).reason()).contains("terminated");
        intake.close();

        var held = new Adoption.Position(stuck.getLedgerId(), stuck.getEntryId());
        assertThat(forgotten).isNotEmpty().allMatch(position -> Positions.ORDER.compare(position, held) < 0);
    }

    @Test
    void aMessageWhoseSchemaCannotBeFetchedWaitsAndBlocksNothing() throws Exception {
        OpaqueSchema schemas = OpaqueSchema.any();
        Consumer<byte[]> consumer = new EntryUnpacker()
                .consumer(rig.client, rig.topic, schemas)
                .subscriptionName("manual")
                .subscribe();
        MessageId typed = rig.sendForLater("typed");
        MessageId plain = rig.client
                .newProducer()
                .topic(rig.topic)
                .create()
                .newMessage()
                .value(new byte[1])
                .deliverAfter(1, HOURS)
                .send();
        IntakeBatch batch = new IntakeBatch();
        batch.store(Rig.next(consumer));
        batch.store(Rig.next(consumer));
        schemas.setSchemaInfoProvider((SchemaInfoProvider) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SchemaInfoProvider.class},
                (proxy, method, args) -> CompletableFuture.failedFuture(new PulsarClientException("no such ledger"))));
        StateReporter reporter = new StateReporter(rig.topic, List.of());
        IntakeTopic source = new InboxTopic(
                topic,
                new AdoptedIdPruner(rig.engine.adopter(), Duration.ZERO),
                Duration.ZERO,
                IntakeMemory.of(0).chunks());

        new BatchTransfer(
                        consumer,
                        schemas,
                        source,
                        rig.engine.adopter(),
                        new NativeDelayForwarder(() -> rig.client, BrokerWait.LIMIT),
                        reporter)
                .run(batch);

        assertThat(rig.isStored(plain)).isTrue();
        assertThat(batch.needsRedelivery).isTrue();
        assertThat(reporter.statuses().get(0).reason()).contains(typed.toString(), "no such ledger");
        eventually().until(() -> rig.stats("manual").getMsgBacklog() == 1);
    }

    @Test
    void aHiddenMessageThatTheWheelRefusesGoesBackToPulsar() throws Exception {
        rig.start();
        Consumer<String> watcher = rig.watch("app");
        String overTheWheelsLimit = "x".repeat(20_000);
        MessageId before = rig.sendForLater("before");
        MessageId large = rig.sendForLater(overTheWheelsLimit);
        MessageId after = rig.sendForLater("after");

        Message<String> copy = Rig.next(watcher);
        assertThat(copy.getValue()).isEqualTo(overTheWheelsLimit);
        assertThat(OriginalId.of(copy)).isEqualTo(large);
        assertThat(ClientInsides.entry(copy).deliverAtMs().orElseThrow())
                .isGreaterThan(System.currentTimeMillis() + 3_000_000);
        rig.awaitIntake();
        assertThat(List.of(before, after)).allMatch(rig::isStored);
        assertThat(rig.shown(watcher)).isEmpty();
    }
}
