package io.delaywheel.spring.internal.lifecycle;

import io.delaywheel.EngineSettings;
import io.delaywheel.NoWheelException;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import io.delaywheel.internal.Text;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.util.StringUtils;

/** Carries out {@code delay.move-from}, before anything of the application can send. Once the old wheel is empty, it does nothing. */
public final class StartUpMove {
    private static final Logger log = LoggerFactory.getLogger(StartUpMove.class);
    private static final long REPORT_NS = TimeUnit.SECONDS.toNanos(10);

    private long reportedNs = System.nanoTime();

    private StartUpMove() {}

    public static void run(DelayProperties.MoveFrom from, Engine engine) {
        if (!StringUtils.hasText(from.url())) {
            if (Stream.of(from.username(), from.schema(), from.into()).anyMatch(StringUtils::hasText)) {
                throw new DelaySetupException(
                        "The settings under delay.move-from name no database.",
                        "Set delay.move-from.url, or remove them.");
            }
            return;
        }
        DataSource old = DataSourceBuilder.create()
                .url(from.url().strip())
                .username(from.username())
                .password(from.password())
                .build();
        // It migrates nothing, so a mistyped address is no empty wheel.
        EngineSettings settings = EngineSettings.builder()
                .migrate(false)
                .schema(StringUtils.hasText(from.schema()) ? from.schema() : null)
                .build();
        try (AutoCloseable unused = old instanceof AutoCloseable pool ? pool : null;
                Engine source = Engine.builder(old).settings(settings).open()) {
            Wheel target =
                    StringUtils.hasText(from.into()) ? engine.wheel(from.into().strip()) : engine.homeWheel();
            long moved = source.homeWheel().moveTo(target, new StartUpMove()::report);
            log.info(
                    "The old wheel is empty, and this start has moved {} messages and series from it. Remove delay.move-from now.",
                    moved);
        } catch (Exception e) {
            String fix = "Mend that";
            if (e instanceof SchemaVersionException) {
                fix = "Check that delay.move-from.url and delay.move-from.schema lead to the old tables";
            } else if (e instanceof NoWheelException) {
                fix = "Name the tenant that gets the messages in delay.move-from.into";
            }
            DelaySetupException failure = new DelaySetupException(
                    "The move from the database of delay.move-from is not finished: " + Text.reason(e),
                    fix + ", and start again. Nothing is lost.");
            failure.addSuppressed(e);
            throw failure;
        }
    }

    private void report(long moved) {
        if (System.nanoTime() - reportedNs > REPORT_NS) {
            reportedNs = System.nanoTime();
            log.info("{} messages are moved so far.", moved);
        }
    }
}
