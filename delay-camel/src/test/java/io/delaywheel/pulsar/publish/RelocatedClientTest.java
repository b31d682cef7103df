package io.delaywheel.pulsar.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;

/** Runs our classes where they can see none of the client's insides, as on a shaded client of Pulsar 5. */
class RelocatedClientTest {

    public static final class PublishAndRead implements Callable<Object> {
        @Override
        public Object call() throws Exception {
            Map<String, byte[]> latest = Map.of();
            for (boolean exactlyOnce : new boolean[] {false, true}) {
                try (Direct direct = new Direct(DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce));
                        CompactedConsumerTemplate compacted = new CompactedConsumerTemplate(direct.client)) {
                    direct.retain();
                    direct.observe((message, sending) -> {});
                    direct.connect(direct.to);
                    assertThat(direct.publish(direct.numbers(3, i -> "k"))).containsOnly(PublishResult.ACKNOWLEDGED);
                    latest = Map.copyOf(compacted.snapshot(direct.to.topic(), Schema.BYTES));
                }
            }
            return latest.get("k");
        }
    }

    public static final class BuildIntake implements Callable<Object> {
        @Override
        public Object call() {
            return Intake.builder(() -> null, null)
                    .topic(Destination.of("orders"))
                    .build();
        }
    }

    @Test
    void publishingAndCompactedReadsWork() throws Exception {
        assertThat((byte[]) blind(PublishAndRead.class).call()).asString().isEqualTo("2");
    }

    @Test
    void intakeIsRefusedWithTheCauseAndTheFix() {
        assertThatIllegalStateException()
                .isThrownBy(() -> blind(BuildIntake.class).call())
                .withMessageContainingAll("org.apache.pulsar.", "Use pulsar-client 4.0", "switch intake off");
    }

    private static Callable<?> blind(Class<? extends Callable<?>> work) throws ReflectiveOperationException {
        return (Callable<?>)
                new BlindLoader().loadClass(work.getName()).getConstructor().newInstance();
    }

    private static final class BlindLoader extends ClassLoader {
        BlindLoader() {
            super(RelocatedClientTest.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.matches("org\\.apache\\.pulsar\\.(client\\.impl|shade|common\\.(util|naming|api\\.proto))\\..*")) {
                throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("io.delaywheel.") || name.startsWith(LocalBroker.class.getPackageName())) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] code = in.readAllBytes();
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
