package io.delaywheel.compatibility;

import io.delaywheel.EngineSettings;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Publisher;
import java.time.Clock;
import javax.sql.DataSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The two versions of {@code delay-core} that share a database in a rolling deploy. */
@SuppressWarnings("ImmutableEnumChecker") // each keeps its class loader for good
enum Version {
    RELEASE(new ReleaseLoader()),
    CHECKOUT(Version.class.getClassLoader());

    /** The methods of {@link Engine} that tests call. Add one when a test needs it. */
    interface AnyEngine {
        Scheduler scheduler();

        Operations operations();

        Inspection inspection();

        Adopter adopter();

        void step();

        void close();
    }

    private final ClassLoader loader;

    Version(ClassLoader loader) {
        this.loader = loader;
    }

    Class<?> engineClass() {
        return Bridge.twin(Engine.class, loader);
    }

    AnyEngine open(DataSource database, EngineSettings settings, Clock clock, Publisher publisher) {
        Object builder = ReflectionUtils.invokeMethod(
                ClassUtils.getMethod(engineClass(), "builder", DataSource.class), null, database);
        Bridge.call(builder, "settings", settings);
        Bridge.call(builder, "clock", clock);
        Bridge.call(builder, "publisher", publisher);
        return Bridge.view(
                AnyEngine.class,
                ReflectionUtils.invokeMethod(ClassUtils.getMethod(builder.getClass(), "open"), builder));
    }
}
