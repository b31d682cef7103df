package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Supplier;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An older application must bear a newer filter: the release's intake runs against the checkout's filter. */
@Tag("ci")
class IntakeOfTheReleaseTest {
    private static Class<?> released;

    private final Rig rig = new Rig(Rig.filteredBroker());
    private Object intake;

    @BeforeAll
    static void loadTheRelease() throws Exception {
        released = ReleasedIntake.onTheRelease();
    }

    @AfterEach
    void close() throws Exception {
        try (rig) {
            stop();
        }
    }

    @Test
    void storesWhatTheFilterHides() throws Exception {
        Consumer<String> watcher = rig.watch("app");
        start(true);

        MessageId hidden = rig.sendForLater("hidden");

        awaitState("ACTIVE");
        eventually().until(() -> rig.isStored(hidden));
        assertThat(rig.shown(watcher)).isEmpty();
    }

    @Test
    void hearsARefusal() throws Exception {
        start(true);
        MessageId before = rig.sendForLater("before");
        eventually().until(() -> rig.isStored(before));

        rig.admin.namespaces().setNamespaceMessageTTL(rig.namespace, 86_400);

        awaitState("REFUSED");
    }

    @Test
    void givesATopicBack() throws Exception {
        rig.watch("lagging").close();
        start(true);
        MessageId hidden = rig.sendForLater("hidden");
        eventually().until(() -> rig.isStored(hidden));
        stop();

        start(false);
        rig.sendForLater("after");

        awaitState("RELEASING");
        assertThat(rig.shown(rig.watch("lagging"))).containsExactly("after");
        awaitState("RELEASED");
    }

    private void start(boolean on) throws ReflectiveOperationException {
        intake = released.getConstructors()[0].newInstance(rig.client, "jdbc:h2:" + rig.database, rig.topic, on);
        eventually().until(() -> !state().equals("CONNECTING"));
    }

    private void stop() throws Exception {
        if (intake instanceof AutoCloseable running) {
            running.close();
        }
    }

    private Object state() {
        return ((Supplier<?>) intake).get();
    }

    private void awaitState(String expected) {
        eventually().untilAsserted(() -> assertThat(state()).isEqualTo(expected));
    }
}
