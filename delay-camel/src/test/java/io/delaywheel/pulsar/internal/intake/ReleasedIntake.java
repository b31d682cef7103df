package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.Destination;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.spi.Adopter;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The intake of an application on the last release. It supplies the name of its state, as only JDK types can cross. */
public final class ReleasedIntake implements Supplier<String>, AutoCloseable {
    private static final Path RELEASE =
            Path.of("../target/release").toAbsolutePath().normalize();

    private final Intake intake;

    /** Runs in the release's class loader. */
    public ReleasedIntake(PulsarClient client, String jdbcUrl, String topic, boolean on) {
        Adopter adopter =
                Engine.builder(new DriverManagerDataSource(jdbcUrl)).open().adopter();
        Intake.Builder builder = Intake.builder(() -> client, adopter);
        intake = (on ? builder.topic(Destination.of(topic)) : builder.release(Destination.of(topic))).build();
        intake.start();
    }

    /** This class once more, linked with the release's jars. It sees nothing of the checkout's library. */
    static Class<?> onTheRelease() throws IOException, ClassNotFoundException {
        if (!Files.exists(RELEASE)) {
            throw new IllegalStateException("The release is not built. Run .ci/release, or build with -Pci.");
        }
        URL[] path = {
            RELEASE.resolve("delay-core.jar").toUri().toURL(),
            RELEASE.resolve("delay-camel.jar").toUri().toURL(),
            ReleasedIntake.class.getProtectionDomain().getCodeSource().getLocation()
        };
        return new URLClassLoader("release", path, new OtherLibraries()).loadClass(ReleasedIntake.class.getName());
    }

    @Override
    public String get() {
        return intake.statuses().get(0).state().name();
    }

    @Override
    public void close() {
        intake.close();
    }

    private static final class OtherLibraries extends ClassLoader {
        OtherLibraries() {
            super(ReleasedIntake.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("io.delaywheel.")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        @Override
        public URL getResource(String name) {
            return name.startsWith("io/delaywheel/") ? null : super.getResource(name);
        }

        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return name.startsWith("io/delaywheel/") ? Collections.emptyEnumeration() : super.getResources(name);
        }
    }
}
