package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.DelayId;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.engine.Engine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tags with more messages or bytes than are read at once. */
@Tag("ci")
class LargeTagTest extends Cases {

    LargeTagTest() {
        super(TestDatabase.POSTGRESQL);
    }

    @Test
    void aSearchMissesNoMessageThoughOthersLeaveBetweenItsPages() {
        int count = 22_000;
        List<DelayId> sent = new ArrayList<>();
        while (sent.size() < count) {
            int before = sent.size();
            sendAll(
                            2_000,
                            i -> message("m", Duration.ofDays(9).minusSeconds(before + i))
                                    .tag("t"))
                    .forEach(receipt -> sent.add(receipt.id()));
        }
        MessageQuery tagged = MessageQuery.ALL.withTag("t");
        List<DelayId> found = new ArrayList<>();

        String cursor = null;
        do {
            Page page = engine.inspection().search(tagged, cursor, 1_000);
            page.messages().forEach(message -> found.add(message.id()));
            page.messages().stream()
                    .limit(10)
                    .forEach(message -> engine.scheduler().cancel(message.id()));
            cursor = page.next();
        } while (cursor != null);

        assertThat(found.size()).isEqualTo(count);
        assertThat(Set.copyOf(found)).isEqualTo(Set.copyOf(sent));
    }

    /** The tag's properties are three times the heap of the process that erases it. */
    @Test
    void memoryFollowsNeitherTheCountNorTheProperties() throws IOException, InterruptedException {
        String property = "x".repeat(32 * 1024);
        for (int batch = 0; batch < 3; batch++) {
            sendAll(1_000, i -> message("m", Duration.ofDays(9)).tag("t").property("p", property));
        }

        Process small = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Eraser.class.getName(),
                        pool.getJdbcUrl(),
                        pool.getUsername())
                .redirectErrorStream(true)
                .start();
        String output = new String(small.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(small.waitFor()).as(output).isZero();
        assertThat(count("delay_message")).isZero();
    }

    static final class Eraser {

        private Eraser() {}

        public static void main(String[] arguments) {
            try (HikariDataSource pool = new HikariDataSource()) {
                pool.setJdbcUrl(arguments[0]);
                pool.setUsername(arguments[1]);
                Engine.builder(pool)
                        .settings(settings().build())
                        .open()
                        .scheduler()
                        .cancelTag("t");
            }
        }
    }
}
